#pragma once

#include "measure/measurement.hpp"
#include "measure/workers.hpp"

namespace gpubench::pairing {

/// The means to measure cases of which some may be another tree's. Their building throws an
/// `InputError` if one of those would compile, link, run or overwrite anything that was made from
/// today's sources; where that can be told beforehand, its `build` command is not run.
measure::Resources guarded_resources(measure::Workers& workers, measure::Progress& progress);

}  // namespace gpubench::pairing
