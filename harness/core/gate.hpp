#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpubench {

/// Limits on one metric or resource.
struct Gate {
  std::string metric;
  std::optional<double> worse_pct;  ///< How much worse than the old side it may get.
  std::optional<double> min;
  std::optional<double> max;
  bool higher_is_better = false;
  bool follows_time = false;  ///< Computed from the time, so as noisy as the time is.
  std::string unknown;
};

/// All that a case is held to.
struct Gates {
  bool time = true;
  std::optional<double> time_pct;  ///< The device's default if absent.
  std::vector<Gate> metrics;
  std::string unknown;
};

}  // namespace gpubench
