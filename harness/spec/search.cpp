#include "spec/search.hpp"

#include <fmt/core.h>

#include <set>

#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/folder_search.hpp"

namespace gpubench::spec {
namespace {

/// Hidden folders belong to other tools and can be huge, so only their own files are looked at.
bool hides_a_spec(const fs::path& hidden) {
  const auto is_spec = [](const fs::path& file) {
    return file.extension() == ".toml" && looks_like_a_spec(file);
  };
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(hidden, ignored)) {
    if (is_spec(entry)) return true;
  }
  return is_spec(hidden);
}

bool is_absent_submodule(const fs::path& entry) {
  std::error_code ignored;
  if (!fs::is_directory(entry, ignored) || !fs::is_empty(entry, ignored)) return false;
  const auto tree = work_tree_of(entry);
  return !tree.empty() &&
         mentions(read_if_present(tree / ".gitmodules"),
                  "path = " + resolved(entry).lexically_relative(resolved(tree)).string() + "\n");
}

std::vector<fs::path> search(const fs::path& folder, Strings& notes) {
  std::vector<fs::path> files;
  const auto skip = [&](const fs::path& entry) {
    std::error_code ignored;
    if (is_hidden(entry) && hides_a_spec(entry))
      notes.push_back(fmt::format("{} is hidden, so its specs are left out; name it to run them",
                                  display_path(entry)));
    if (!is_hidden(entry) && fs::is_symlink(entry, ignored) && !fs::exists(entry, ignored) &&
        !entry.has_extension())
      notes.push_back(display_path(entry) + " is a link that leads nowhere");
    if (is_absent_submodule(entry))
      notes.push_back(display_path(entry) +
                      " is a submodule that is not checked out, so any specs in it are left out");
    return is_hidden(entry);
  };
  for (const auto& [file, unusual] : search_folder(folder, ".toml", skip)) {
    if (!unusual || looks_like_a_spec(file)) files.push_back(file);
  }
  return files;
}

}  // namespace

std::vector<fs::path> specs_below(const fs::path& folder) {
  Strings notes;
  return search(folder, notes);
}

bool is_in_absent_submodule(const fs::path& file) {
  auto folder = file.parent_path();
  for (std::error_code ignored; folder.has_relative_path() && !fs::exists(folder, ignored);)
    folder = folder.parent_path();
  return is_absent_submodule(folder);
}

FoundSpecs find_specs(const std::vector<fs::path>& paths) {
  FoundSpecs found;
  std::set<fs::path> seen;
  for (const auto& path : paths) {
    std::vector files{path};
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      found.folders.push_back(resolved(path));
      files = search(path, found.notes);
    }
    if (files.empty())
      throw InputError(fmt::format("the folder {} has no .toml files", display_path(path)));
    for (const auto& file : files) {
      const auto whole = fs::absolute(file).lexically_normal();
      if (seen.insert(resolved(whole.parent_path()) / whole.filename()).second)
        found.files.push_back(whole);
    }
  }
  return found;
}

bool looks_like_a_spec(const fs::path& file) {
  auto text = read_if_present(file);
  // Without its zeros, UTF-16 reads as ASCII does.
  std::erase_if(text, [](char c) { return c == '\0' || c == ' '; });
  return (mentions(text, "[[bench]]") || mentions(text, "bench=[")) &&
         (mentions(text, "kernel=") || mentions(text, "call=") || mentions(text, "command="));
}

}  // namespace gpubench::spec
