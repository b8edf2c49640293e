#pragma once

#include <functional>

#include "measure/workers.hpp"
#include "model/command_line.hpp"
#include "spec/load.hpp"

namespace gpubench::profiling {

/// What `profile` is asked.
struct ProfileRequest {
  Engine engine = Engine::automatic;
  bool own_counters = false;  ///< The user chose the counters.
  WorkFilter filter;          ///< Its parts that are set replace a spec's.
  std::optional<std::int64_t> skip;
  std::optional<Replayed> replay;
  std::size_t top = 3;  ///< How many of the hottest kernels are looked into.
};

/// Profiles the cases of some specs, or a command. Each kernel and range of a command that is
/// counted becomes a case of its own.
Results profile(const std::function<spec::Specs(const DeviceInfo*, const Discovered&)>& load,
                const ProfileRequest& request, const measure::DeviceChoice& choice,
                measure::Progress& progress, const spec::BeforeWork& before_work);

}  // namespace gpubench::profiling
