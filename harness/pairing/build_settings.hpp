#pragma once

#include "model/case.hpp"
#include "pairing/cmake_cache.hpp"
#include "pairing/origins.hpp"

namespace gpubench::pairing {

/// Whether an entry of a CMake cache can bear on how the code is compiled.
bool may_change_speed(const std::string& name, const CacheEntry& entry);

/// A `build` command finds today's CMake build folder configured already, and makes the other
/// side's afresh. Throws an `InputError` if that left them with different settings, which the
/// change under test does not account for. `folder` is the other side's.
void require_same_settings(const Case& old, const Strings& todays_command, const fs::path& folder,
                           Origins& origins);

}  // namespace gpubench::pairing
