#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/enums.hpp"
#include "core/text.hpp"

namespace gpubench {

using Metrics = std::map<std::string, double, std::less<>>;

/// The metric that reports how many replay passes ran.
inline constexpr const char* replay_passes_metric = "gpu_counter_replay_passes";

/// Why counters are missing; each is reported as a metric of this name with value 1.
enum class CounterFault { permission, metric, profiler, collection, invalid_name, pass_cap };
constexpr auto enum_names(CounterFault) {
  return std::array{"gpu_counter_permission_error", "gpu_counter_metric_error",
                    "gpu_counter_profiler_error",   "gpu_counter_collection_error",
                    "gpu_counter_invalid_name",     "gpu_counter_pass_cap_error"};
}

/// The metrics that come from timing, `time_ns` among them.
const Strings& timing_metrics();
/// The metrics that come from the compiler.
const Strings& resource_metrics();
/// The names that stand for a CUPTI metric on every chip.
Strings stable_counter_names();
/// The CUPTI metric behind a stable name; any other name is returned as it is.
std::string cupti_name(const std::string& metric);
/// Whether a name is a stable counter name or has the form of CUPTI's.
bool is_counter(const std::string& metric);
/// Whether more of a metric is better, as for rates; counts and times are better when lower.
bool higher_is_better(std::string_view metric);

}  // namespace gpubench
