#pragma once

#include <array>

#include "model/job.hpp"

// What `doctor` and `metrics` find.

namespace gpubench {

/// One thing that `doctor` looked at.
struct Checkup {
  enum class State { ok, note, problem };
  std::string topic;
  State state = State::ok;
  std::string finding;
  std::string remedy;
};
constexpr auto enum_names(Checkup::State) { return std::array{"ok", "note", "problem"}; }

/// Part of a chip's catalogue.
struct ChipMetrics {
  /// A built-in set on that chip.
  struct Set {
    int number = 0;
    std::int64_t passes = 0;  ///< 0 if CUPTI could not say.
    Strings metrics;
  };
  std::string chip;
  Strings notes;
  std::vector<MetricInfo> metrics;
  std::vector<Set> sets;
};

}  // namespace gpubench
