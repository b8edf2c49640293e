#pragma once

#include "measure/workers.hpp"
#include "model/checkup.hpp"

namespace gpubench::commands {

/// What `metrics` is asked.
struct MetricQuery {
  std::string words;
  std::string chip;  ///< The GPU's if empty.
  bool sets = false;
};

/// Searches a chip's metrics, or resolves the sets for it. Needs no GPU.
ChipMetrics query_metrics(const MetricQuery& query, const measure::DeviceChoice& choice,
                          measure::Progress& progress);

}  // namespace gpubench::commands
