#pragma once

#include "judge/judge.hpp"
#include "judge/ranking.hpp"
#include "judge/stopping.hpp"
#include "measure/runner.hpp"
#include "measure/suspects.hpp"
#include "process/interrupt.hpp"
#include "workload/workload.hpp"

namespace gpubench::measure {

/// A run was interrupted. Its unfinished cases are failures, so that it cannot pass for whole.
struct InterruptedRun : process::Interrupted {
  Results results;
};

/// What a measurement works with.
struct Resources {
  std::function<std::vector<Built>(const std::vector<Case*>&)> build;
  Runner& runner;
  Progress& progress;
  LineReader read_lines;  ///< If it is set, regressions are followed to their source lines.
};

/// What a measurement is for.
struct Aim {
  Aim(judge::Purpose wanted = judge::Purpose::verdict) : purpose(wanted) {}

  judge::Purpose purpose;
  bool only_changed = false;
  bool find_lines = false;  ///< Somebody will read where a regression lies.
  judge::RankBy rank_by;
};

/// The circumstances of a measurement made now, of the code in a folder.
Provenance provenance_of(const DeviceInfo& device, const fs::path& folder);

/// Builds, times and counts some cases on the header's device, and judges them against stored ones.
Results measure_against(const std::vector<Case*>& cases, const judge::OldCases& old, Results header,
                        const Aim& aim, const Resources& resources);
/// The same, against old cases that are built and timed in turn with them. `old_side` is their
/// provenance.
Results measure_paired(const std::vector<Case*>& cases, const std::vector<Case*>& old_cases,
                       const Provenance& old_side, Results header, const Resources& resources,
                       const Aim& aim = {});

}  // namespace gpubench::measure
