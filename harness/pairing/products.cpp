// The part of `Origins` that finds what today's build may have made or installed.

#include <unistd.h>

#include <algorithm>

#include "pairing/binary_names.hpp"
#include "pairing/origins.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

/// The folder above the last `include` or `lib` of a path, or else the path.
fs::path prefix_of(const fs::path& path) {
  for (auto at = path; at.has_relative_path(); at = at.parent_path()) {
    if (contains(Strings{"include", "lib", "lib64"}, at.filename())) return at.parent_path();
  }
  return path;
}

/// Where a build looks by itself, and where the environment sends it.
std::set<fs::path> searched_paths() {
  std::set<fs::path> paths{"/usr/local", env("HOME") + "/.local"};
  for (const char* name :
       {"CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    for (const auto& path : split(env(name), ':')) paths.insert(path);
  }
  return paths;
}

/// The files of a prefix that have one of these names, and its static libraries. A shared library
/// is examined when it is loaded.
Strings installed_in(const fs::path& prefix, const std::set<fs::path>& names) {
  Strings files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator at(prefix / "include",
                                           fs::directory_options::skip_permission_denied, ignored);
       at != fs::end(at); at.increment(ignored)) {
    if (names.contains(at->path().filename())) files.push_back(at->path());
  }
  for (const char* folder : {"lib", "lib64"}) {
    for (const auto& entry : fs::directory_iterator(prefix / folder, ignored)) {
      if (entry.path().extension() == ".a") files.push_back(entry.path());
    }
  }
  std::erase_if(files, [](const auto& file) { return ::access(file.c_str(), R_OK) != 0; });
  return files;
}

}  // namespace

Strings Origins::possible_products(const Strings& changed, const std::set<fs::path>& named) {
  std::set<fs::path> names;
  for (const fs::path file : changed) {
    if (kind_of_source(file.string()) < SourceKind::prebuilt) names.insert(file.filename());
  }
  Strings files;
  auto places = searched_paths();
  places.insert(named.begin(), named.end());
  const auto cache = resolved(cache_folder());
  search_folder(tree_, "", [&](const fs::path& entry) {
    const auto name = entry.filename();
    if (fs::is_symlink(entry) || !is_in_todays_tree(entry) || name == ".git" ||
        name == "CMakeFiles" || has_third_party_part(name) || entry == cache ||
        ::access(entry.c_str(), R_OK) != 0)
      return true;
    if (fs::is_directory(entry)) return is_python_environment(entry);
    if (names.contains(name) || name.extension() == ".a" || mentions(name.string() + ".", ".so."))
      files.push_back(entry);
    if (name == "install_manifest.txt") {
      for (const auto& installed : split(read_if_present(entry), '\n')) places.insert(installed);
    }
    return true;
  });
  std::set<fs::path> prefixes;
  for (const auto& place : places) {
    if (place.is_absolute() && !names.empty()) prefixes.insert(resolved(prefix_of(place)));
  }
  for (const auto& prefix : prefixes) {
    if (!is_in_todays_tree(prefix) && !is_below(prefix, relocation_.other) &&
        !is_of_the_system(prefix / "include"))
      append(files, installed_in(prefix, names));
  }
  return files;
}

bool Origins::has_todays_content(const fs::path& file) {
  if (!fs::is_regular_file(file) || !differs(file) || why_by_content(file).empty()) return false;
  if (is_in_todays_tree(file) || file.extension() != ".a") return true;
  // The tree may bring the sources of a dependency, which is installed once.
  return std::ranges::any_of(source_names_in(read_if_present(file)), [&](const auto& name) {
    return std::ranges::any_of(sources_named(name), [&](const auto& source) {
      return !is_third_party(source, tree_) || differs(source);
    });
  });
}

}  // namespace gpubench::pairing
