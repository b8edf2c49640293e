#pragma once

#include "core/results.hpp"
#include "worker/profiler.hpp"

namespace gpubench::worker {

/// Collected with every plan, as it costs no pass: it shows that counting worked, and for how long.
inline constexpr const char* duration_metric = "gpu__time_duration.sum";

/// The metrics that will be collected, and why the others will not.
struct PassPlan {
  Strings metrics;
  std::int64_t passes = 0;
  std::vector<CounterProblem> problems;
};

/// The CUPTI names that collect some metrics: theirs, and `duration_metric`.
Strings cupti_request(const Strings& metrics);
/// Takes the metrics in order, leaving out each that is unknown or would go over the cap.
PassPlan plan_passes(Catalog& catalog, const CounterSettings& settings);

}  // namespace gpubench::worker
