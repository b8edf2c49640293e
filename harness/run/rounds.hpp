#pragma once

#include "judge/stopping.hpp"
#include "run/runner.hpp"
#include "run/track.hpp"

namespace gpubench::run {

/// A case in a run, with what it is compared with.
struct Contest {
  Track* now = nullptr;
  const CaseResult* old = nullptr;  ///< Null if there is no old side.
  Track* paired = nullptr;          ///< The track that measures `old`, in a paired run.
};

/// Times the cases of `run` round by round, each until the stopping rule is content. Cases that
/// have rounds already go on from there.
void take_rounds(std::vector<Contest> contests, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress);

}  // namespace gpubench::run
