#include "pairing/origins.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "pairing/binary_names.hpp"
#include "pairing/cmake_settings.hpp"
#include "process/git.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

/// A copy and the checkout that follows it can fall within one tick of the file system's clock.
bool is_older(const fs::path& file, const fs::path& other) {
  return fs::exists(other) && fs::last_write_time(file) <= fs::last_write_time(other);
}

}  // namespace

bool is_of_the_system(const fs::path& file) {
  static const auto folders = [] {
    std::vector<fs::path> all{"/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec",
                              "/usr/bin",     "/lib",     "/lib64",     "/bin"};
    for (const auto& root : toolkit_roots()) {
      if (fs::exists(root / "nvvm")) all.push_back(resolved(root));
    }
    return all;
  }();
  return std::ranges::any_of(folders,
                             [&](const fs::path& folder) { return is_below(file, folder); });
}

bool has_third_party_part(const fs::path& path) {
  static const Strings names{
      "site-packages", "dist-packages",   "node_modules", "_deps",       "deps",
      "subprojects",   "vcpkg_installed", "third_party",  "third-party", "thirdparty",
      "3rdparty",      "external",        "extern",       "vendor",      ".venv",
      "venv",          ".conda",          ".conan2",      ".pixi"};
  return std::ranges::any_of(
      path, [](const fs::path& part) { return contains(names, lower(part.string())); });
}

bool holds_code(const fs::path& file) {
  const auto start = first_bytes(file);
  return is_binary(start) || start.starts_with("#!") || file.extension() == ".py" ||
         file.extension() == ".pyc" || kind_of_source(file.string()) != SourceKind::other;
}

Origins::Origins(Relocation relocation)
    : relocation_(std::move(relocation)), tree_(work_tree_of(relocation_.today)) {
  // Without git, an editable install may still lead to sources above the specs' folder.
  for (auto at = relocation_.today; tree_.empty() && at.has_relative_path();
       at = at.parent_path()) {
    if (is_python_project(at)) tree_ = at;
  }
  if (tree_.empty()) tree_ = relocation_.today;
}

const std::multimap<std::string, fs::path>& Origins::sources() {
  if (sources_) return *sources_;
  sources_.emplace();
  const auto add = [&](const fs::path& file) {
    if (is_in_todays_tree(file)) sources_->emplace(file.filename(), file);
  };
  if (fs::exists(tree_ / ".git") && !find_program("git").empty()) {
    for (const auto& file : process::tracked_files(tree_)) add(file);
  } else {
    search_folder(tree_, "", [&](const fs::path& entry) {
      if (!is_hidden(entry) && fs::is_regular_file(entry)) add(entry);
      return is_hidden(entry) || fs::is_symlink(entry) || is_python_environment(entry) ||
             !build_folder_of(entry).empty();
    });
  }
  return *sources_;
}

std::vector<fs::path> Origins::sources_named(const std::string& name) {
  std::vector<fs::path> files;
  for (auto [at, last] = sources().equal_range(name); at != last; ++at) files.push_back(at->second);
  return files;
}

bool Origins::is_in_todays_tree(const fs::path& path) const {
  return is_below(path, tree_) &&
         !(is_below(path, relocation_.other) && is_below(relocation_.other, tree_));
}

std::string Origins::why_left_over(const fs::path& file) {
  if (!is_below(file, relocation_.other) || !fs::is_regular_file(file) || !holds_code(file))
    return {};
  if (const auto source =
          sources().contains(file.filename()) ? fs::path() : changed_template_of(file);
      !source.empty() && is_older(file, relocation_.counterpart(source)) &&
      read_if_present(file) == read_if_present(relocation_.origin_of(file)))
    return "is a copy of the current one, and older than that revision's " +
           source.filename().string();
  if (kind_of_source(file.string()) < SourceKind::prebuilt) return {};
  for (auto at = file.parent_path(); is_below(at, relocation_.other); at = at.parent_path()) {
    if (const auto source = cmake_source_of(at);
        !source.empty() && is_in_todays_tree(resolved(source)))
      return "lies in a copy of the current tree's build folder";
  }
  const auto twin = relocation_.origin_of(file);
  if (sources().contains(file.filename()) || !fs::is_regular_file(twin) ||
      fs::file_size(twin) != fs::file_size(file))
    return {};
  const auto bytes = read_if_present(file);
  if (!is_binary(bytes) || bytes != read_if_present(twin)) return {};
  for (const auto& name : source_names_in(bytes)) {
    const bool is_outdated = std::ranges::any_of(sources_named(name), [&](const auto& source) {
      return differs(source) && is_older(file, relocation_.counterpart(source));
    });
    if (is_outdated) return "is a copy of the current one, and older than that revision's " + name;
  }
  return {};
}

const std::vector<fs::path>& Origins::fresh_build_folders() {
  if (fresh_build_folders_) return *fresh_build_folders_;
  auto& folders = fresh_build_folders_.emplace();
  search_folder(relocation_.other, "", [&](const fs::path& entry) {
    if (is_hidden(entry) || fs::is_symlink(entry) || !fs::is_directory(entry)) return true;
    const auto cache = entry / "CMakeCache.txt";
    if (fs::exists(cache) && fs::last_write_time(cache) >= start_) folders.push_back(entry);
    return fs::exists(cache);
  });
  return folders;
}

const Strings& Origins::binaries_in_environment() {
  if (binaries_) return *binaries_;
  binaries_.emplace();
  const auto add = [&](const fs::path& file) {
    if (fs::is_regular_file(file) && is_binary_file(file) && !why_todays(file).empty())
      add_unique(*binaries_, resolved(file).string());
  };
  for (char** each = environ; *each != nullptr; ++each) {
    for (const auto& part :
         split(std::strchr(*each, '=') == nullptr ? "" : std::strchr(*each, '=') + 1, ':')) {
      std::error_code ignored;
      if (!part.starts_with('/') || !fs::exists(part, ignored)) continue;
      const auto path = resolved(part);
      // The interpreter itself may lie in the tree.
      if ((!is_in_todays_tree(path) && build_folder_of(path).empty()) ||
          std::ranges::any_of(std::array{path.parent_path(), path.parent_path().parent_path()},
                              is_python_environment))
        continue;
      add(path);
      for (const auto& entry : fs::directory_iterator(path, ignored)) add(entry);
    }
  }
  return *binaries_;
}

fs::path Origins::changed_template_of(const fs::path& file) {
  const auto stem = split(file.filename().string(), '.')[0] + ".";
  for (auto source = sources().lower_bound(stem);
       source != sources().end() && source->first.starts_with(stem); ++source) {
    const auto parts = split(source->first, '.');
    const bool is_template = std::any_of(parts.begin() + 1, parts.end(), [](const auto& part) {
      return contains(
          Strings{"in", "cmake", "j2", "jinja", "tpl", "template", "proto", "fbs", "py", "td"},
          part);
    });
    if (is_template && differs(source->second)) return source->second;
  }
  return {};
}

const std::set<std::string>& Origins::functions() {
  if (functions_) return *functions_;
  functions_.emplace();
  for (const auto& [name, file] : sources()) {
    if (kind_of_source(name) < SourceKind::prebuilt)
      functions_->merge(defined_functions(read_if_present(file)));
  }
  return *functions_;
}

bool Origins::quotes_a_changed_source(std::string_view text) {
  // Anything shorter, such as a lone #include, may be there by chance.
  constexpr std::size_t least_bytes = 64;
  if (!changed_texts_) {
    changed_texts_.emplace();
    for (const auto& file : changed_sources()) {
      if (kind_of_source(file) >= SourceKind::prebuilt) continue;
      auto own = trim(read_if_present(file));
      if (own.size() >= least_bytes &&
          !mentions(read_if_present(relocation_.counterpart(file)), own))
        changed_texts_->push_back(std::move(own));
    }
  }
  return std::ranges::any_of(*changed_texts_, [&](const auto& own) { return mentions(text, own); });
}

bool Origins::is_third_party(const fs::path& file, const fs::path& home) const {
  // A clone that git does not track is somebody else's, whatever it is called.
  const auto own_tree = work_tree_of(file.parent_path());
  return has_third_party_part(file.lexically_relative(home)) ||
         (own_tree != tree_ && !own_tree.empty() && is_below(own_tree, home));
}

fs::path Origins::build_folder_of(const fs::path& path) {
  for (auto at = path; at != at.root_path() && at != tree_; at = at.parent_path()) {
    const auto [known, added] = build_folders_.try_emplace(at);
    for (const char* record : {"CMakeCache.txt", "meson-info/meson-info.json",
                               "compile_commands.json", "config.status"}) {
      if (!added || is_below(tree_, at)) break;
      const auto text = read_if_present(at / record);
      for (const char* end : {"/", "\n", "\"", "'"})
        known->second = known->second || mentions(text, tree_.string() + end);
    }
    if (known->second) return at;
  }
  return {};
}

bool Origins::is_compiled_from_today(const fs::path& file, std::string_view bytes) {
  const auto names = source_names_in(bytes);
  const auto our_files =
      std::ranges::count_if(names, [&](const auto& name) { return sources().contains(name); });
  const auto exported = exported_functions(file);
  if (exported.empty()) return our_files > 0 && 2 * our_files >= std::ssize(names);
  // A name or two may be the same by chance.
  const auto our_functions =
      std::ranges::count_if(exported, [&](const auto& name) { return functions().contains(name); });
  return 2 * our_functions > std::ssize(exported) ||
         (our_functions > 0 && our_files > 0 && 2 * our_files >= std::ssize(names));
}

std::string Origins::why_by_content(const fs::path& file) {
  constexpr std::uintmax_t most_examined_bytes = 256 << 20;
  const auto namesakes = sources_named(file.filename());
  if (std::ranges::count(namesakes, file) > 0) return "is one of the current sources";
  const auto bytes =
      fs::file_size(file) > most_examined_bytes ? std::string("\177ELF") : read_if_present(file);
  if (std::ranges::any_of(namesakes, [&](const auto& source) {
        return differs(source) && !bytes.empty() && read_if_present(source) == bytes;
      }))
    return "is a copy of one of the current sources";
  if (kind_of_source(file.string()) < SourceKind::prebuilt && quotes_a_changed_source(bytes))
    return "holds a copy of one of the current sources";
  if (is_binary(bytes) && is_compiled_from_today(file, bytes))
    return "holds the functions of the current sources";
  return {};
}

std::string Origins::examine(const fs::path& file) {
  std::error_code ignored;
  const bool in_tree = is_in_todays_tree(file);
  if (!fs::is_regular_file(file, ignored) ||
      (in_tree ? !differs(file) : is_below(file, relocation_.other) || is_of_the_system(file)))
    return {};
  if (auto why = why_by_content(file); !why.empty()) return why;
  const bool is_header = kind_of_source(file.string()) == SourceKind::header;
  if (is_header && !has_third_party_part(file) && !changed_template_of(file).empty())
    return "seems to be generated from a template that has changed";

  const auto build_folder = build_folder_of(file);
  const auto home = !build_folder.empty() ? build_folder : in_tree ? tree_ : fs::path();
  if (home.empty() || is_third_party(file, home) || !holds_code(file)) return {};
  // A generated header is the same for both sides unless the build system differs.
  if (is_header && !build_folder.empty() && !may_generate_otherwise()) return {};
  return build_folder.empty() ? "was made in the current tree" : "was built from the current tree";
}

const std::string& Origins::why_todays(const fs::path& file) {
  const auto [entry, added] = reasons_.try_emplace(file);
  if (added) entry->second = examine(resolved(file));
  return entry->second;
}

}  // namespace gpubench::pairing
