#pragma once

#include "judge/judge.hpp"
#include "judge/stopping.hpp"
#include "process/interrupt.hpp"
#include "run/workers.hpp"

namespace gpubench::run {

/// A run was interrupted. Its unfinished cases are failures, so that it cannot pass for whole.
struct InterruptedRun : process::Interrupted {
  Results results;
};

/// Builds, times and counts some cases, and judges them against stored ones.
Results measure_against(const std::vector<Case*>& cases, const judge::OldCases& old, Results header,
                        judge::Purpose purpose, Workers& workers, Progress& progress);
/// The same, against old cases that are built and timed in turn with them. `old_side` is their
/// provenance.
Results measure_paired(const std::vector<Case*>& cases, const std::vector<Case*>& old_cases,
                       const Provenance& old_side, Results header, Workers& workers,
                       Progress& progress);

}  // namespace gpubench::run
