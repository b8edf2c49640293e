#pragma once

#include "judge/stopping.hpp"
#include "measure/case_run.hpp"
#include "measure/runner.hpp"

namespace gpubench::measure {

/// A case in a run, with what it is compared with.
struct CasePair {
  CaseRun* now = nullptr;
  const CaseResult* old = nullptr;  ///< Null if there is no old side.
  CaseRun* paired = nullptr;        ///< The run that measures `old`, in a paired run.
};

/// Times the cases of `run` round by round, each until the stopping rule is content. Cases that
/// have rounds already go on from there.
void take_rounds(std::vector<CasePair> pairs, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress);

}  // namespace gpubench::measure
