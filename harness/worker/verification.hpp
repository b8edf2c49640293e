#pragma once

#include <optional>

#include "worker/instance.hpp"

namespace gpubench::worker {

/// The code under test computed something else than it should, or wrote where it should not.
struct WrongOutput : Error {
  using Error::Error;
};

/// Checks the operation on poisoned outputs: its first run, and then a repeat as `method` makes
/// one. Returns the setting to use instead if only a graph's replay is wrong. Leaves the data as it
/// was.
std::optional<Audit> verify_before_timing(Instance& instance, Method method);
/// Checks again, on data that the code has not seen, and through a graph if it was timed in one.
void verify_after_timing(Instance& instance, Method method);
/// Checks that the guard zones and read-only inputs are intact; `who` is blamed if they are not.
void check_untouched(Instance& instance, const std::string& who);

}  // namespace gpubench::worker
