#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/metrics.hpp"

namespace gpubench {

/// Limits on one metric or resource.
struct Gate {
  std::string metric;
  std::optional<double> worse_pct;  ///< How much worse than the old side it may get.
  std::optional<double> min;
  std::optional<double> max;
  bool higher_is_better = false;
  bool is_guessed = false;    ///< That direction rests on the name of a program's own metric.
  bool follows_time = false;  ///< The metric is noisy: it has a value for each round.
  std::string unknown;
};

/// An exception that a spec makes for a case.
struct Override {
  std::string reason;
  std::optional<double> accept_pct;
  bool warn = false;
  std::string unknown;
  /// Globs on device keys; none stand for all. They are not stored, as a result has one device.
  std::vector<std::string> devices;

  bool operator==(const Override& other) const {
    return reason == other.reason && accept_pct == other.accept_pct && warn == other.warn;
  }
};

/// All that a case is held to.
struct Gates {
  bool time = true;
  std::optional<double> time_pct;  ///< The device's default if absent.
  std::vector<Gate> metrics;
  bool by_flag = false;       ///< `time_pct` is from `--threshold`.
  bool is_reference = false;  ///< Of cases that have a limit on `relative_time`.
  std::vector<Override> overrides;
  std::string unknown;

  bool limits_relative_time() const {
    return std::ranges::any_of(metrics, [](const Gate& gate) {
      return gate.metric == relative_time_metric && (gate.min || gate.max);
    });
  }

  /// Whether any gate rests on the time, so that a disturbed round matters.
  bool rest_on_time() const { return time || std::ranges::any_of(metrics, &Gate::follows_time); }
};

}  // namespace gpubench
