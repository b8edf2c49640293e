#pragma once

#include "judge/stopping.hpp"
#include "run/runner.hpp"
#include "run/track.hpp"

namespace gpubench::run {

/// Times the cases of `run` round by round, each until the stopping rule is content.
void take_rounds(std::vector<Track>& tracks, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress);

}  // namespace gpubench::run
