#pragma once

#include "core/results.hpp"

namespace gpubench::judge {

/// What a time is held to.
struct TimeRule {
  double threshold_pct = 0;
  std::size_t cases = 1;  ///< In the run; more cases need firmer evidence from each.
  bool paired = false;    ///< The sides ran in turn, round by round.
  bool code_unchanged = false;
};

/// The threshold of a case whose spec sets none.
double default_threshold_pct(DeviceKind kind);
/// How often the interval may miss, for a claim of change or of sameness, after some rounds.
double error_rate(bool claims_change, std::size_t rounds, std::size_t cases);
/// Why two timings cannot be compared; empty if they can.
std::string why_incomparable(const Timing& old, const Timing& now);
/// Compares the rounds of two comparable timings.
Verdict judge_time(const Timing& old, const Timing& now, const TimeRule& rule);

/// The fresh rounds that it takes to confirm a regression.
inline constexpr std::int64_t confirming_rounds = 2;

}  // namespace gpubench::judge
