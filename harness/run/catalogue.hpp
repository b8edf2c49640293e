#pragma once

#include "core/checkup.hpp"
#include "run/workers.hpp"

namespace gpubench::run {

/// What `metrics` is asked.
struct MetricQuery {
  std::string words;
  std::string chip;  ///< The GPU's if empty.
  bool sets = false;
};

/// Searches a chip's metrics, or resolves the sets for it. Needs no GPU.
ChipMetrics query_metrics(const MetricQuery& query, const DeviceChoice& choice, Progress& progress);

}  // namespace gpubench::run
