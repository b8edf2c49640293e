#pragma once

#include <functional>

#include "model/results.hpp"
#include "spec/load.hpp"

// The results that `baseline update --from` stores.

namespace gpubench::baseline {

/// The device under which another tool's results are stored, given the one that they name, if any.
using DeviceOfImport = std::function<DeviceInfo(const std::optional<DeviceInfo>& named)>;

/// The runs in some files. Those of NVBench and Google Benchmark get the ids of the benches that
/// run their programs.
std::vector<Results> read_earlier_runs(const Strings& files, spec::Specs specs,
                                       const DeviceOfImport& device_of);

/// For the cases that are `undiscovered`, the parts that those runs have.
Discovered measured_parts(const spec::Specs& specs, const std::vector<Results>& runs);

/// One run for each device, with the cases that the suites have.
std::vector<Results> runs_to_store(std::vector<Results> runs, const spec::Specs& specs);

}  // namespace gpubench::baseline
