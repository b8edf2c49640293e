#pragma once

#include "run/workers.hpp"
#include "spec/load.hpp"

namespace gpubench::run {

/// What `profile` is asked.
struct ProfileRequest {
  Engine engine = Engine::automatic;
  Strings command;    ///< In place of specs.
  WorkFilter filter;  ///< Its parts that are set replace a spec's.
  std::optional<std::int64_t> skip;
  std::optional<Replayed> replay;
  std::size_t top = 3;  ///< How many of the hottest kernels are looked into.
};

/// Profiles the cases of some specs, or a command. Each kernel and range of a command that is
/// counted becomes a case of its own.
Results profile(const spec::Options& options, const ProfileRequest& request,
                const DeviceChoice& choice, Progress& progress);

}  // namespace gpubench::run
