#pragma once

#include "model/diagnosis.hpp"
#include "model/results.hpp"

namespace gpubench::diagnose {

/// The theoretical occupancy of a launch; none on an architecture that is not known.
std::optional<Occupancy> occupancy_of(const KernelLaunch& launch, std::int64_t cc);
/// That of a case's main launch, if it is known.
std::optional<Occupancy> occupancy_of(const CaseResult& result, std::int64_t cc);
/// The blocks that one SM holds at once.
std::int64_t resident_blocks(const Occupancy& occupancy);

/// Nsight Compute's `launch__*` metrics and theoretical occupancy for a launch, by its names.
Metrics launch_metrics(const KernelLaunch& launch, const DeviceInfo& device);
/// The names that `launch_metrics` gives.
Strings launch_metric_names();

}  // namespace gpubench::diagnose
