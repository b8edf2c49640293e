#pragma once

#include "model/results.hpp"

namespace gpubench {

/// What `bisect` tried and found.
struct Bisection {
  struct Trial {
    enum class Finding { good, bad, skipped };
    std::string commit;
    std::string subject;
    Finding finding = Finding::skipped;
    std::optional<double> change_pct;
    std::string why;
  };
  CaseResult slower;  ///< At the bad commit, against the good one.
  std::vector<Trial> trials;
  std::vector<Trial> suspects;  ///< One, unless commits next to it had to be skipped.
};
constexpr auto enum_names(Bisection::Trial::Finding) {
  return std::array{"good", "bad", "skipped"};
}

}  // namespace gpubench
