#pragma once

#include "measure/case_run.hpp"
#include "measure/runner.hpp"

namespace gpubench::measure {

/// Finds out, before any timing, where each call puts its work. One that enqueues nothing, or whose
/// work the timer would miss, fails; one that cannot be captured falls back to the stream method.
/// A case fails too if its first operation uses up state that cannot be restored. A built-in
/// workload is traced too if its launch is asked for.
void trace_cases(std::vector<CaseRun>& case_runs, bool for_profile, Runner& runner,
                 Progress& progress);

/// Traces the cases that launch several kernels by name, to learn the time of each.
void time_launches(const std::vector<CaseRun*>& case_runs, Runner& runner, Progress& progress);

}  // namespace gpubench::measure
