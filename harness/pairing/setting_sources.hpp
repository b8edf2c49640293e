#pragma once

#include "pairing/cmake_cache.hpp"
#include "pairing/cmake_calls.hpp"
#include "pairing/cmake_files.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// How the two revisions of a CMake project are configured.
struct Configurations {
  CmakeCache cache;    ///< Of the user's build folder.
  Definitions copied;  ///< What the baseline revision gets of that.
  CmakeFiles ours;
  CmakeFiles theirs;
  CacheCommands their_commands;
};

/// Copying the user's settings would hide a change to the preset, script or initial cache that gave
/// them. A cache does not say which did, so this throws an `InputError` if one that agrees with the
/// cache would have configured the baseline revision otherwise.
void require_same_setting_sources(const Configurations& sides, const Relocation& relocation);

}  // namespace gpubench::pairing
