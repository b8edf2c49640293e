#pragma once

#include <set>
#include <string>

#include "util/files.hpp"

namespace gpubench::pairing {

/// The absolute paths in a build's rules, and in what its compilers said that they read.
std::set<std::string> paths_used_by(const fs::path& build);

/// Whether a file that a CMake build uses has changed since `mark` was written, but bears another
/// date, as one from a package or an archive does. Make and Ninja go by that date, and would miss
/// the change. Files below `known` do not count.
bool has_backdated_inputs(const fs::path& build, const fs::path& mark, const fs::path& known);

}  // namespace gpubench::pairing
