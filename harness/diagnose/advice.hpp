#pragma once

#include <span>
#include <string>

#include "model/diagnosis.hpp"

// The fixes that both a diagnosis and a regression's causes name.

namespace gpubench::diagnose::advice {

inline constexpr const char* coalesce =
    "let neighbouring threads touch neighbouring addresses, or stage through shared memory";
inline constexpr const char* pad =
    "pad the tile or swizzle its index, so that a warp's threads use different banks";
inline constexpr const char* reuse_in_l1 =
    "reuse data in L1 or shared memory, and look for volatile or uncached accesses";
inline constexpr const char* spills =
    "keep fewer values live, loosen __launch_bounds__ or -maxrregcount, and index local arrays by "
    "constants only";
inline constexpr const char* converge = "branch the same way in all 32 threads of a warp";
inline constexpr const char* more_blocks = "launch more blocks, each with less work";
inline constexpr const char* atomics =
    "reduce within the warp or block first, or spread the addresses";
inline constexpr const char* fp64 =
    "look for a double literal or function (1.0, sqrt) where float would do";
inline constexpr const char* special =
    "hoist divisions, roots, transcendentals and conversions out of the loop";
/// How to ease the limit that binds.
std::string raise(const Occupancy& occupancy);

/// A stall reason or a busy unit, which is a cause only if none of those that produce it is found.
struct Symptom {
  const char* name;
  const char* kind;  ///< As a cause.
  const char* fix;
  const char* causes = "";  ///< The kinds that produce it, with spaces between.
};

/// Null for `selected`, which is no stall, and for the reasons of chips to come.
const Symptom* of_stall(const std::string& reason);
/// One for each unit. A unit stands before those that it keeps busy.
std::span<const Symptom> of_units();

}  // namespace gpubench::diagnose::advice
