#pragma once

#include "judge/judge.hpp"
#include "judge/stopping.hpp"
#include "run/workers.hpp"
#include "spec/load.hpp"

namespace gpubench::run {

/// One measuring of some specs on one device, from the files to the verdicts.
class Session {
 public:
  /// Reads the specs, opens the device and reads the baselines; nothing is measured yet.
  Session(const spec::Options& options, const DeviceChoice& choice, Progress& progress);

  const spec::Specs& specs() const { return specs_; }
  /// All of the results but their cases.
  const Results& header() const { return header_; }
  /// Why `auto` took the host device; empty if it did not.
  const std::string& why_no_gpu() const { return workers_.why_no_gpu(); }

  /// Times the cases, replays their counters and judges them.
  Results measure(judge::Purpose purpose);

 private:
  void read_baselines();

  Progress& progress_;
  spec::Specs specs_;
  Workers workers_;
  Results header_;
  judge::OldCases old_;
};

}  // namespace gpubench::run
