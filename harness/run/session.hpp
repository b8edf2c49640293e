#pragma once

#include "judge/judge.hpp"
#include "judge/stopping.hpp"
#include "run/old_tree.hpp"
#include "run/workers.hpp"

namespace gpubench::run {

/// The circumstances of a measurement made now, of the code in a folder.
Provenance provenance_of(const DeviceInfo& device, const fs::path& folder);

/// One measuring of some specs on one device, from the files to the verdicts.
class Session {
 public:
  /// Reads the specs, opens the device and reads the old side; nothing is measured yet. The old
  /// side is the revision or folder `against`, or else the baselines.
  Session(const spec::Options& options, const DeviceChoice& choice, judge::Purpose purpose,
          const std::string& against, Progress& progress);

  const spec::Specs& specs() const { return specs_; }
  /// All of the results but their cases.
  const Results& header() const { return header_; }
  /// Why `auto` took the host device; empty if it did not.
  const std::string& why_no_gpu() const { return workers_.why_no_gpu(); }

  /// Times the cases, replays their counters and judges them.
  Results measure();

 private:
  Results pair_with(OldTree& tree, const std::vector<Case*>& cases);
  /// Pairs the cases that regressed under another driver or compiler with their baseline's commit.
  void find_stale(Results& results);

  spec::Options options_;
  judge::Purpose purpose_;
  Progress& progress_;
  spec::Specs specs_;
  Workers workers_;
  Results header_;
  judge::OldCases old_;
  std::optional<OldTree> against_;
};

}  // namespace gpubench::run
