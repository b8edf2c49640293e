#pragma once

#include "run/injector.hpp"
#include "run/runner.hpp"

namespace gpubench::run {

/// Samples or counts kernels instruction by instruction, for the engine `pc`, `sass` or `deep`, and
/// adds their listings to a profile. What cannot start is named in `notes`, and the profile's
/// engine becomes that which did run. `repeats` is how many times as often the program launches
/// them now as when it was traced.
void add_listings(Injector& injector, const std::vector<KernelGroup>& kernels, std::int64_t repeats,
                  Profile& profile, Strings& notes, Progress& progress);

}  // namespace gpubench::run
