#pragma once

#include "measure/workers.hpp"
#include "model/bisection.hpp"
#include "spec/load.hpp"

namespace gpubench::commands {

/// Finds the commit after `good` that made the most regressed case of `bad` slower. Each commit
/// runs beside `good`, in a work tree of its own. If no case regressed, that is an `Error`.
Bisection bisect(const spec::Options& options, const std::string& good, const std::string& bad,
                 const measure::DeviceChoice& choice, measure::Progress& progress,
                 const spec::BeforeWork& before_work);

}  // namespace gpubench::commands
