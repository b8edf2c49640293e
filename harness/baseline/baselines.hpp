#pragma once

#include "judge/baseline_update.hpp"
#include "judge/judge.hpp"
#include "model/baseline_edit.hpp"
#include "spec/load.hpp"

namespace gpubench::baseline {

/// The stored cases that the specs answer for on a run's device, those of renamed suites too; the
/// run notes the files.
judge::OldCases read_baselines(const spec::Specs& specs, const spec::Options& options,
                               Results& run);
/// The selected ids that the baselines of any device have, and the specs no longer do.
Strings gone_cases(const spec::Specs& specs, const spec::Options& options);

/// For the cases that are `undiscovered`, the parts that the baselines of any device have.
Discovered stored_parts(const spec::Specs& specs);

/// Fails now if the suites' baselines for this device could not be written later.
void check_baselines_writable(const std::vector<Suite>& suites, const DeviceInfo& device);

/// Stores the chosen cases of a run; failed ones are refused, and other stored cases stay.
std::vector<BaselineEdit> update_baselines(const spec::Specs& specs, const spec::Options& options,
                                           const Results& run, const judge::UpdateChoice& choice);
/// Drops, for every device, the stored cases that the specs no longer have, or no longer run there.
/// The cases that a program names are dropped only for the device on which it has named these
/// parts.
std::vector<BaselineEdit> prune_baselines(const spec::Options& options, const Discovered& parts,
                                          const std::string& device_key);

}  // namespace gpubench::baseline
