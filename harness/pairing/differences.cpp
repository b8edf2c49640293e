// The part of `Origins` that tells in which files the two trees differ.

#include <unistd.h>

#include <algorithm>

#include "pairing/origins.hpp"
#include "process/git.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

bool is_repointed(const fs::path& link, const Relocation& relocation) {
  const auto before = relocation.counterpart(link.parent_path()) / link.filename();
  return fs::is_symlink(link) && fs::is_symlink(before) &&
         fs::read_symlink(link) != fs::read_symlink(before);
}

/// Whether there is nothing at a path, and no file in the place of one of its folders.
bool is_vacant(const fs::path& path) {
  std::error_code error;
  return !fs::exists(fs::symlink_status(path, error)) &&
         error == std::errc::no_such_file_or_directory;
}

/// The words with which code would load a shared library or a module; none for any other file.
Strings ways_to_load(const fs::path& file) {
  const auto stem = split(file.filename().string(), '.')[0];
  if (file.extension() == ".so") return {stem.starts_with("lib") ? stem : file.filename().string()};
  // The revisions share the version that an install has written.
  if (file.extension() != ".py" || contains(Strings{"version", "_version", "__version__"}, stem))
    return {};
  return {"import " + stem, "." + stem + " import", "from " + stem + " import"};
}

/// Whether a text has some words that are not just the start of a longer name.
bool has_words(const std::string& text, const std::string& words) {
  for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) {
    if (!is_identifier(std::string{'a', text[at + words.size()]})) return true;
  }
  return false;
}

/// Visits each file of the other side, with today's place for it, until `visit` returns false.
void walk_other_side(const Relocation& relocation,
                     const std::function<bool(const fs::path&, const fs::path&)>& visit) {
  bool goes_on = true;
  for (const auto& trees : {std::pair(relocation.other, relocation.today),
                            {relocation.other_build, relocation.todays_build}}) {
    if (trees.first.empty()) continue;
    search_folder(trees.first, "", [&](const fs::path& entry) {
      const auto name = entry.filename();
      if (!goes_on || is_hidden(entry) || fs::is_symlink(entry) || name == "CMakeFiles" ||
          name == "__pycache__" || entry == relocation.today ||
          ::access(entry.c_str(), R_OK) != 0 || is_python_environment(entry))
        return true;
      if (!fs::is_regular_file(entry)) return false;
      goes_on = visit(entry, trees.second / entry.lexically_relative(trees.first));
      return true;
    });
  }
}

}  // namespace

bool Origins::differs(const fs::path& todays_file) const {
  const auto other = relocation_.counterpart(todays_file);
  return other.empty() || !fs::exists(other) || is_same_file(other, todays_file) ||
         read_if_present(other) != read_if_present(todays_file);
}

Strings Origins::changed_sources() {
  Strings changed;
  for (const auto& [name, file] : sources()) {
    if (fs::is_regular_file(file) && differs(file)) changed.push_back(file);
  }
  return changed;
}

const Strings& Origins::changed_files() {
  if (changed_files_) return *changed_files_;
  changed_files_ = changed_sources();
  for (const auto& [name, link] : sources()) {
    if (!fs::is_directory(link) || !is_repointed(link, relocation_)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(link)) {
      if (entry.is_regular_file() && differs(entry)) changed_files_->push_back(resolved(entry));
    }
  }
  walk_other_side(relocation_, [&](const fs::path& entry, const fs::path& own) {
    // Device code may be from an earlier build. Libraries are examined as they are loaded.
    const bool is_built = kind_of_source(own.string()) == SourceKind::prebuilt ||
                          (is_below(entry, relocation_.other) &&
                           fs::last_write_time(entry) >= start_ && !holds_code(entry));
    if (is_built && fs::is_regular_file(own) && differs(own)) changed_files_->push_back(own);
    return true;
  });
  return *changed_files_;
}

const Strings& Origins::unbuilt_files() {
  if (unbuilt_files_) return *unbuilt_files_;
  auto& files = unbuilt_files_.emplace();
  if (!fs::exists(tree_ / ".git") || find_program("git").empty()) return files;
  search_folder(tree_, "", [&](const fs::path& entry) {
    const auto name = entry.filename();
    if (is_hidden(entry) || !is_in_todays_tree(entry) || name == "CMakeFiles" ||
        has_third_party_part(name) || ::access(entry.c_str(), R_OK) != 0)
      return true;
    if (fs::is_directory(entry))
      return fs::is_symlink(entry) || is_python_environment(entry) || fs::exists(entry / ".git");
    if (!ways_to_load(entry).empty() && !sources().contains(name) &&
        is_vacant(relocation_.counterpart(entry)))
      files.push_back(entry);
    return true;
  });
  walk_other_side(relocation_, [&](const fs::path& entry, const fs::path& /*own*/) {
    std::erase_if(files, [&](const fs::path& file) {
      return entry.filename() == file.filename() ||
             (file.extension() == ".so" &&
              entry.filename().string().starts_with(file.filename().string()));
    });
    return !files.empty();
  });
  return files;
}

bool Origins::would_load(const fs::path& file) {
  if (!process::git(tree_, {"check-ignore", "-q", file}).ok()) return false;
  const auto ways = ways_to_load(file);
  return std::ranges::any_of(sources(), [&](const auto& source) {
    const auto& [name, own] = source;
    if (kind_of_source(name) >= SourceKind::prebuilt && !name.ends_with(".py") &&
        !name.ends_with(".toml"))
      return false;
    const auto text = read_if_present(relocation_.counterpart(own));
    return std::ranges::any_of(ways, [&](const auto& way) { return has_words(text, way); });
  });
}

Strings Origins::removed_files() const {
  // A folder that the user has given may hold a whole data set.
  constexpr std::size_t most_files = 4096;
  Strings removed;
  walk_other_side(relocation_, [&](const fs::path& /*entry*/, const fs::path& own) {
    if (kind_of_source(own.string()) >= SourceKind::prebuilt && own.extension() != ".o" &&
        is_vacant(own))
      removed.push_back(own);
    return removed.size() < most_files;
  });
  return removed;
}

}  // namespace gpubench::pairing
