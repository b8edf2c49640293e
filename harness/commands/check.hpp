#pragma once

#include "measure/workers.hpp"
#include "spec/load.hpp"
#include "util/error.hpp"

namespace gpubench::commands {

/// What can be known of some specs without running them.
struct Checked {
  std::vector<Results> targets;  ///< One for each device or architecture that they were built for.
  ExitCode code = ExitCode::passed;
};

/// What to build for: the GPU if there is one, else each GPU that has a baseline, else sm_90. `cc`
/// narrows that choice.
std::vector<DeviceInfo> choose_targets(const spec::Specs& specs, const measure::Workers& workers,
                                       std::optional<int> cc);

/// Builds the cases for those targets, applies their resource gates and plans their counter passes.
Checked check_specs(const spec::Options& options, std::optional<int> cc,
                    const measure::DeviceChoice& choice, const Policy& policy,
                    measure::Progress& progress, const spec::BeforeWork& before_work);

}  // namespace gpubench::commands
