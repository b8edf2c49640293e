#include "pairing/origins.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "process/git.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

/// The folders that package managers, build systems and custom give to other people's code.
bool has_third_party_part(const fs::path& path) {
  static const Strings names{
      "site-packages", "dist-packages",   "node_modules", "_deps",       "deps",
      "subprojects",   "vcpkg_installed", "third_party",  "third-party", "thirdparty",
      "3rdparty",      "external",        "extern",       "vendor",      ".venv",
      "venv",          ".conda",          ".conan2",      ".pixi"};
  return std::ranges::any_of(
      path, [](const fs::path& part) { return contains(names, lower(part.string())); });
}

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

bool is_binary(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>") ||
         bytes.starts_with("!<thin>");
}

/// The names of the source files that symbols, debug information and messages of a binary hold.
std::set<std::string> source_names_in(std::string_view bytes) {
  constexpr std::string_view by_nvcc = ".cudafe1";
  std::set<std::string> names;
  for (const std::string extension : {".cpp", ".cc", ".cxx", ".cu", ".c"}) {
    const auto ending = extension + '\0';
    for (auto at = bytes.find(ending); at != std::string_view::npos;
         at = bytes.find(ending, at + 1)) {
      const auto start = bytes.find_last_of(std::string_view("/\0", 2), at) + 1;
      std::string stem(bytes.substr(start, std::min<std::size_t>(at - start, 255)));
      // nvcc compiles k.cu as tmpxft_00001234_00000000-6_k.cudafe1.cpp.
      if (stem.ends_with(by_nvcc)) {
        stem.resize(stem.size() - by_nvcc.size());
        names.insert(split(stem.substr(stem.find('_', stem.find('-') + 1) + 1), '.')[0] + ".cu");
      } else if (!stem.starts_with("crt") && !stem.starts_with("tmpxft") &&
                 stem == printable(stem)) {
        names.insert(stem + extension);
      }
    }
  }
  return names;
}

}  // namespace

bool holds_code(const fs::path& file) {
  std::string start(8, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return is_binary(start) || start.starts_with("#!") || file.extension() == ".py" ||
         kind_of_source(file.string()) != SourceKind::other;
}

Origins::Origins(Relocation relocation)
    : relocation_(std::move(relocation)), tree_(work_tree_of(relocation_.today)) {
  if (tree_.empty()) tree_ = relocation_.today;
}

const std::multimap<std::string, fs::path>& Origins::sources() {
  if (sources_) return *sources_;
  sources_.emplace();
  const auto add = [&](const fs::path& file) {
    if (is_in_todays_tree(file)) sources_->emplace(file.filename(), file);
  };
  if (fs::exists(tree_ / ".git") && !find_program("git").empty()) {
    for (const auto& name :
         split(process::git(tree_, {"ls-files", "-z", "--recurse-submodules"}).output, '\0')) {
      if (!name.empty()) add(tree_ / name);
    }
  } else {
    search_folder(tree_, "", [&](const fs::path& entry) {
      if (!is_hidden(entry) && fs::is_regular_file(entry)) add(entry);
      return is_hidden(entry) || fs::is_symlink(entry) || !build_folder_of(entry).empty();
    });
  }
  return *sources_;
}

bool Origins::is_in_todays_tree(const fs::path& path) const {
  return is_below(path, tree_) &&
         !(is_below(path, relocation_.other) && is_below(relocation_.other, tree_));
}

bool Origins::differs(const fs::path& todays_file) const {
  const auto other = relocation_.counterpart(todays_file);
  return other.empty() || !fs::exists(other) || is_same_file(other, todays_file) ||
         read_if_present(other) != read_if_present(todays_file);
}

bool Origins::generators_differ() {
  return std::ranges::any_of(sources(), [&](const auto& source) {
    const auto& [name, file] = source;
    const bool is_plain = kind_of_source(name) != SourceKind::other || name.ends_with(".md") ||
                          name.ends_with(".toml");
    return !is_plain && fs::is_regular_file(file) && differs(file);
  });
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

bool Origins::is_compiled_from_today(std::string_view bytes) {
  const auto names = source_names_in(bytes);
  const auto ours =
      std::ranges::count_if(names, [&](const auto& name) { return sources().contains(name); });
  return ours > 0 && 2 * ours >= std::ssize(names);
}

std::string Origins::examine(const fs::path& file) {
  constexpr std::uintmax_t most_examined_bytes = 256 << 20;
  std::error_code ignored;
  const bool in_tree = is_in_todays_tree(file);
  if (!fs::is_regular_file(file, ignored) ||
      (!in_tree && (is_below(file, relocation_.other) || is_of_the_system(file))))
    return {};
  const auto [first, last] = sources().equal_range(file.filename());
  if (in_tree && !differs(file)) return {};
  if (std::any_of(first, last, [&](const auto& source) { return source.second == file; }))
    return "is one of today's sources";
  const auto bytes =
      fs::file_size(file) > most_examined_bytes ? std::string("\177ELF") : read_if_present(file);
  if (std::any_of(first, last, [&](const auto& source) {
        return differs(source.second) && !bytes.empty() && read_if_present(source.second) == bytes;
      }))
    return "is a copy of one of today's sources";
  if (is_binary(bytes) && is_compiled_from_today(bytes))
    return "was compiled from files that are named as today's sources are";

  const auto build_folder = build_folder_of(file);
  const auto home = !build_folder.empty() ? build_folder : in_tree ? tree_ : fs::path();
  if (home.empty() || has_third_party_part(file.lexically_relative(home))) return {};
  const bool is_generated_header =
      kind_of_source(file.string()) == SourceKind::header && !build_folder.empty();
  if (!holds_code(file) || (is_generated_header && !generators_differ())) return {};
  return build_folder.empty() ? "was made in today's tree" : "was built from today's tree";
}

const std::string& Origins::why_todays(const fs::path& file) {
  const auto [entry, added] = reasons_.try_emplace(file);
  if (added) entry->second = examine(resolved(file));
  return entry->second;
}

}  // namespace gpubench::pairing
