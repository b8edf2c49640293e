#pragma once

#include "run/runner.hpp"
#include "run/track.hpp"

namespace gpubench::run {

/// Replays the timed cases under their counters. Call it only after all timing has ended.
void take_counters(std::vector<Track>& tracks, Runner& runner, Progress& progress);

}  // namespace gpubench::run
