#pragma once

#include "measure/runner.hpp"
#include "tracer/injector.hpp"

namespace gpubench::profiling {

/// Samples or counts kernels instruction by instruction, for the engine `pc`, `sass` or `deep`, and
/// adds their listings to a profile. What cannot start is named in `notes`, and the profile's
/// engine becomes that which did run. `repeats` is how many times as often the program launches
/// them now as when it was traced.
void add_listings(tracer::Injector& injector, const std::vector<KernelGroup>& kernels,
                  std::int64_t repeats, Profile& profile, Strings& notes,
                  measure::Progress& progress);

}  // namespace gpubench::profiling
