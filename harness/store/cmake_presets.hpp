#pragma once

#include <map>

#include "util/files.hpp"

namespace gpubench::store {

/// By configure preset, the cache variables that it sets or inherits, also through its environment.
/// Macros such as `${sourceDir}` are not expanded.
using CmakePresets = std::map<std::string, std::map<std::string, std::string>>;

/// The cache variable whose first value CMake takes from this variable of the environment, or
/// empty.
std::string cache_variable_from(const std::string& name);

/// Reads a folder's `CMakePresets.json` and the files that it includes; empty if there is none.
/// Throws an `InputError`.
CmakePresets read_cmake_presets(const fs::path& folder);

}  // namespace gpubench::store
