#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// What a runner can resolve for one case.
struct Calibration {
  std::string id;
  std::string failure;  ///< Why there are no figures; empty if there are.
  double time_ns = 0;
  double noise_pct = 0;       ///< The spread between rounds.
  double same_code_pct = 0;   ///< The change between the even and the odd rounds.
  double detectable_pct = 0;  ///< The smallest change that a run tells from zero nine times in ten.
  double threshold_pct =
      0;  ///< The tightest round figure that unchanged code passes in three rounds.
};

/// Works the figures out from many rounds of unchanged code.
std::vector<Calibration> calibrate(const Results& run);

}  // namespace gpubench::judge
