#pragma once

#include "run/runner.hpp"
#include "run/track.hpp"

namespace gpubench::run {

/// Replays timed cases: `own` under the counters that they ask for, and `explained` under those
/// that a diagnosis reads. Call it only after all timing has ended.
void take_counters(const std::vector<Track*>& own, const std::vector<Track*>& explained,
                   Runner& runner, Progress& progress);

}  // namespace gpubench::run
