#pragma once

#include "workload/workload.hpp"

namespace gpubench {

/// Hears of each command and compiler that really runs.
using Announce = std::function<void(const std::string&)>;

/// Hears what a `build` command has printed.
using BuildListener = std::function<void(const std::string&)>;

/// Runs the cases' `build` commands, and builds their workloads in parallel. A file that does not
/// build fails its own cases; a launch that does not fit its kernel is an `InputError`.
std::vector<Built> build_cases(const std::vector<Case*>& cases, const DeviceInfo& device,
                               const Announce& announce, bool device_is_absent = false,
                               const BuildListener& listener = {});

}  // namespace gpubench
