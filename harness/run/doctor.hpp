#pragma once

#include "core/checkup.hpp"
#include "run/workers.hpp"

namespace gpubench::run {

/// Looks at all that measuring needs on this machine, and tries to read a counter.
std::vector<Checkup> examine_machine(const DeviceChoice& choice, Progress& progress);

}  // namespace gpubench::run
