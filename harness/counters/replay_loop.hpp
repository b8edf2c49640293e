#pragma once

#include "counters/pass_plan.hpp"
#include "counters/profiler.hpp"
#include "model/job.hpp"

namespace gpubench::counters {

/// The work of one counter pass.
struct Replay {
  std::function<void()> reset;  ///< Gives every pass the same data and cache; not counted.
  std::function<void()> work;
  std::int64_t operations = 1;    ///< In `work`.
  std::optional<double> busy_ns;  ///< Of one operation, if the range cannot be kept from idling.
};

/// How many operations a range needs, so that its idle time does not dilute the percentages.
std::int64_t operations_per_range(double time_ns);

/// The reading of one launch, from the values of a plan's request.
CounterReading reading_of(const PassPlan& plan, const std::vector<double>& values);

/// Replays the work until the counters' passes are done, and never past the cap. No metric is
/// decoded from part of its passes. What goes wrong with the counters is returned as problems.
CounterReading replay_counters(Profiler& profiler, const CounterSettings& settings,
                               const Replay& replay);

}  // namespace gpubench::counters
