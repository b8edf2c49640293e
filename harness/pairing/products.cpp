// The part of `Origins` that finds what today's build may have made or installed.

#include <unistd.h>

#include <algorithm>

#include "compile/compilers.hpp"
#include "pairing/binary_names.hpp"
#include "pairing/origins.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

constexpr const char* manifest = "install_manifest.txt";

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
  Strings variables{"CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH"};
  std::ranges::copy(compile::search_path_variables, std::back_inserter(variables));
  for (const auto& name : variables) {
    for (const auto& path : split(env(name), ':')) paths.insert(path);
  }
  return paths;
}

void add_entries(const fs::path& folder, std::set<fs::path>& files) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) files.insert(entry);
}

/// The headers with one of these names and the static libraries, at some places and in their
/// prefixes. A shared library is examined when it is loaded.
Strings installed_near(const std::set<fs::path>& places, const std::set<fs::path>& names) {
  std::set<fs::path> prefixes;
  auto all = places;
  for (const auto& place : places) {
    add_entries(place, all);
    prefixes.insert(prefix_of(place));
  }
  std::error_code ignored;
  for (const auto& prefix : prefixes) {
    for (fs::recursive_directory_iterator at(
             prefix / "include", fs::directory_options::skip_permission_denied, ignored);
         at != fs::end(at); at.increment(ignored))
      all.insert(at->path());
    add_entries(prefix / "lib", all);
    add_entries(prefix / "lib64", all);
  }
  Strings files;
  std::ranges::copy_if(all, std::back_inserter(files), [&](const fs::path& file) {
    return (names.contains(file.filename()) || file.extension() == ".a") &&
           ::access(file.c_str(), R_OK) == 0;
  });
  return files;
}

}  // namespace

Strings Origins::possible_products(const Strings& changed, const std::set<fs::path>& named) {
  std::set<fs::path> names;
  // A file that is new may have been copied into the tree from an install.
  std::set<fs::path> names_in_both;
  for (const fs::path file : changed) {
    if (kind_of_source(file.string()) >= SourceKind::prebuilt) continue;
    names.insert(file.filename());
    if (fs::exists(relocation_.counterpart(file))) names_in_both.insert(file.filename());
  }
  Strings files;
  auto places = searched_paths();
  places.insert(named.begin(), named.end());
  const auto read_manifest = [&](const fs::path& file) {
    for (const auto& installed : split(read_if_present(file), '\n')) places.insert(installed);
  };
  if (!relocation_.todays_build.empty()) read_manifest(relocation_.todays_build / manifest);
  const auto cache = resolved(cache_folder());
  search_folder(tree_, "", [&](const fs::path& entry) {
    const auto name = entry.filename();
    if (fs::is_symlink(entry) || !is_in_todays_tree(entry) || name == ".git" ||
        name == "CMakeFiles" || has_third_party_part(name) || entry == cache ||
        ::access(entry.c_str(), R_OK) != 0)
      return true;
    if (fs::is_directory(entry)) return is_python_environment(entry);
    if (names.contains(name) || name.extension() == ".a" || is_shared_library(name))
      files.push_back(entry);
    if (name == manifest) read_manifest(entry);
    return true;
  });
  std::erase_if(places, [&](const fs::path& place) {
    if (!place.is_absolute()) return true;
    const auto real = resolved(place);
    return is_in_todays_tree(real) || is_below(real, relocation_.other) ||
           is_of_the_system(prefix_of(real) / "include");
  });
  if (!names_in_both.empty()) append(files, installed_near(places, names_in_both));
  return files;
}

bool Origins::has_todays_content(const fs::path& file) {
  if (!fs::is_regular_file(file) || !differs(file) || why_by_content(file).empty()) return false;
  if (is_in_todays_tree(file) || file.extension() != ".a") return true;
  // The tree may bring the sources of a library that is installed once, and stays as it is.
  const bool has_changed_header = std::ranges::any_of(changed_files(), [&](const auto& changed) {
    return (kind_of_source(changed) == SourceKind::header || changed.ends_with(".cuh")) &&
           fs::exists(relocation_.counterpart(changed));
  });
  return std::ranges::any_of(source_names_in(read_if_present(file)), [&](const auto& name) {
    return std::ranges::any_of(sources_named(name), [&](const auto& source) {
      return differs(source) || (has_changed_header && !is_third_party(source, tree_));
    });
  });
}

}  // namespace gpubench::pairing
