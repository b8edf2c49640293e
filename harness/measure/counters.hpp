#pragma once

#include "measure/case_run.hpp"
#include "measure/runner.hpp"

namespace gpubench::measure {

/// Replays timed cases: `own` under the counters that they ask for, and `explained` under those
/// that a diagnosis reads. Call it only after all timing has ended.
void take_counters(const std::vector<CaseRun*>& own, const std::vector<CaseRun*>& explained,
                   Runner& runner, Progress& progress);

}  // namespace gpubench::measure
