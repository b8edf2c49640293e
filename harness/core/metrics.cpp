#include "core/metrics.hpp"
#include <algorithm>

namespace gpubench {
namespace {

const std::map<std::string, std::string>& stable_names() {
  static const std::map<std::string, std::string> names{
      {"gpu_memory_peak_pct", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
      {"gpu_l2_peak_pct", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
      {"gpu_sm_peak_pct", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
      {"gpu_tensor_active_pct", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"},
      {"gpu_tensor_issue_pct", "sm__inst_executed_pipe_tensor.avg.pct_of_peak_sustained_active"},
  };
  return names;
}

}  // namespace

const Strings& timing_metrics() {
  static const Strings names{"time_ns",     "cuda_event_ms", "host_overhead_ms", "gpu_gib_s",
                             "gpu_tflop_s", "host_gib_s",    "host_gflop_s",     "items_s"};
  return names;
}

const Strings& resource_metrics() {
  static const Strings names{"registers", "spill_bytes", "stack_bytes", "static_shared_bytes"};
  return names;
}

Strings stable_counter_names() {
  Strings names;
  for (const auto& [name, cupti] : stable_names()) names.push_back(name);
  return names;
}

std::string cupti_name(const std::string& metric) {
  const auto found = stable_names().find(metric);
  return found == stable_names().end() ? metric : found->second;
}

bool is_counter(const std::string& metric) {
  return stable_names().contains(metric) || mentions(metric, "__");
}

bool higher_is_better(std::string_view metric) {
  const auto any_of = [&](std::initializer_list<const char*> parts) {
    return std::ranges::any_of(parts, [&](const char* part) { return mentions(metric, part); });
  };
  if (any_of({"stalled", "conflict", "miss", "diverge", "sectors_per_request", "_replay"}))
    return false;
  return metric.ends_with("_s") || metric.ends_with("_pct") ||
         any_of({"pct_of_peak", "hit_rate", ".per_", "per_inst_executed", "bytes_per_sector",
                 "uniform.pct", "occupancy_limit", "maximum_warps"});
}

}  // namespace gpubench
