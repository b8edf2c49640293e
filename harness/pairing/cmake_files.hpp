#pragma once

#include <map>
#include <optional>
#include <set>

#include "util/files.hpp"

namespace gpubench::pairing {

/// The contents of CMake files and presets, and of the other files that those include or read, by
/// their paths within a tree.
using CmakeFiles = std::map<fs::path, std::string>;

/// Those of a tree, without those of another tree that lies within it.
CmakeFiles cmake_files_in(const fs::path& tree, const fs::path& other_tree);

/// The names, without their folders, that `include` and `file(READ)` are given.
std::set<fs::path> names_read_by(const CmakeFiles& files);

/// The names, without their folders, of the words in custom commands and in `execute_process`.
std::set<fs::path> names_in_commands_of(const CmakeFiles& files);

/// By variable, the commands with which a project's own files put it in the cache.
using CacheCommands = std::map<std::string, std::set<std::string>>;

CacheCommands cache_commands_in(const CmakeFiles& files);

/// The default that a variable's commands spell out; none if it is worked out.
std::optional<std::string> literal_default(const std::set<std::string>& commands);

/// Whether a folder is a build, or is hidden and not named for CMake, and so holds no sources.
bool is_beside_the_sources(const fs::path& folder);

}  // namespace gpubench::pairing
