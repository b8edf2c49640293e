#pragma once

#include "measure/rounds.hpp"

namespace gpubench::measure {

/// How long the plain loop of each side may take in the next round. A side that needs none is
/// absent.
std::map<const CaseRun*, double> loop_lengths(const std::vector<CasePair>& pairs,
                                              judge::Purpose purpose);

}  // namespace gpubench::measure
