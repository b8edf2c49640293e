#pragma once

#include "measure/workers.hpp"
#include "model/checkup.hpp"

namespace gpubench::commands {

/// Looks at all that measuring needs on this machine, and tries to read a counter.
std::vector<Checkup> examine_machine(const measure::DeviceChoice& choice,
                                     measure::Progress& progress);

}  // namespace gpubench::commands
