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
  /// If set, it runs just before each range, so that other work may have come earlier in the pass.
  std::function<void()> warm_up;
};

/// How a range is made of batches of operations, each of which one graph can hold.
struct RangeShape {
  std::int64_t batches = 1;
  std::int64_t operations = 1;  ///< In each batch.
  bool warms_up = false;        ///< With one batch more.
};

/// A range that is long enough for its idle time not to dilute the percentages. `time_ns` is that
/// of one operation.
RangeShape shape_of_range(const TimingSettings& timing, const CounterSettings& counters,
                          double time_ns);

/// Whether a range is made of graphs, and not of plain launches.
bool replays_graphs(const TimingSettings& timing, const CounterSettings& counters);

/// The reading of one launch, from the values of a plan's request.
CounterReading reading_of(const PassPlan& plan, const std::vector<double>& values);

/// Replays the work until the counters' passes are done, and never past the cap. No metric is
/// decoded from part of its passes. What goes wrong with the counters is returned as problems.
/// Several replays share their passes, and each of them must then warm up.
std::vector<CounterReading> replay_counters(Profiler& profiler, const CounterSettings& settings,
                                            const std::vector<Replay>& replays);

}  // namespace gpubench::counters
