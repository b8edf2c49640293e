#pragma once

#include "judge/comparison.hpp"
#include "model/results.hpp"

namespace gpubench::judge {

/// What a time is held to.
struct TimeRule {
  double threshold_pct = 0;
  std::size_t cases = 1;  ///< In the run; more cases need firmer evidence from each.
  bool paired = false;    ///< The sides ran in turn, round by round.
  bool code_unchanged = false;
};

/// The comparison of two timings' rounds.
Comparison compare_times(const Timing& old, const Timing& now, const TimeRule& rule);
/// Why two timings cannot be compared; empty if they can.
std::string why_incomparable(const Timing& old, const Timing& now);
/// Compares the rounds of two comparable timings.
Verdict judge_time(const Timing& old, const Timing& now, const TimeRule& rule);

}  // namespace gpubench::judge
