#pragma once

#include "core/bisection.hpp"
#include "run/workers.hpp"
#include "spec/load.hpp"

namespace gpubench::run {

/// Finds the commit after `good` that made the most regressed case of `bad` slower. Each commit
/// runs beside `good`, in a work tree of its own. If no case regressed, that is an `Error`.
Bisection bisect(const spec::Options& options, const std::string& good, const std::string& bad,
                 const DeviceChoice& choice, Progress& progress);

}  // namespace gpubench::run
