#pragma once

#include "stats/summary.hpp"

namespace gpubench::stats {

/// A series as flat or sloping pieces.
struct Fit {
  Values fitted;
  double noise = 0;                 ///< The standard deviation of a value.
  std::vector<std::size_t> breaks;  ///< Where each piece but the first starts.
};

/// The pieces that the series' own noise cannot explain away. `least_noise` is a floor under the
/// estimate of that noise, and `series` how many are looked at, which share the rate of false
/// finds.
Fit fit_segments(Values values, double least_noise, std::size_t series);

}  // namespace gpubench::stats
