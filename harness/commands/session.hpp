#pragma once

#include "judge/judge.hpp"
#include "judge/stopping.hpp"
#include "measure/measurement.hpp"
#include "measure/workers.hpp"
#include "pairing/old_tree.hpp"

namespace gpubench::commands {

/// One measuring of some specs on one device, from the files to the verdicts.
class Session {
 public:
  /// Reads the specs, opens the device and reads the old side; nothing is measured yet. The old
  /// side is `against`, or else the baselines.
  Session(
      const spec::Options& options, const measure::DeviceChoice& choice, const measure::Aim& aim,
      const pairing::OtherSide& against, measure::Progress& progress,
      const spec::BeforeWork& before_work = [](const spec::Specs&) {});

  const spec::Specs& specs() const { return specs_; }
  /// All of the results but their cases.
  const Results& header() const { return header_; }
  /// Why `auto` took the host device; empty if it did not.
  const std::string& why_no_gpu() const { return workers_.why_no_gpu(); }

  /// Has a run for a baseline tell stale cases from regressed ones, as one for a verdict does.
  void look_for_stale() { looks_for_stale_ = true; }

  /// Times the cases, replays their counters and judges them.
  Results measure();

 private:
  void open_other_side(const pairing::OtherSide& against);
  /// Has the programs of both sides name their cases.
  void discover();
  /// Leaves the cases that have an axis that is ranked.
  void keep_variants();
  /// The runner's resources, and what the aim needs besides.
  measure::Resources with_lines(measure::Resources resources, const measure::Aim& aim);
  Results pair_with(pairing::OldTree& tree, const std::vector<Case*>& cases,
                    const measure::Aim& aim);
  /// Pairs the cases that regressed under another driver or compiler with their baseline's commit.
  void find_stale(Results& results);

  spec::Options options_;
  measure::Aim aim_;
  bool looks_for_stale_ = false;
  bool one_tree_ = false;
  measure::Progress& progress_;
  spec::Specs specs_;
  measure::Workers workers_;
  Results header_;
  judge::OldCases old_;
  std::optional<pairing::OldTree> against_;
};

}  // namespace gpubench::commands
