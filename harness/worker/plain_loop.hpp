#pragma once

#include <functional>

#include "model/cross_checks.hpp"
#include "worker/timing_loop.hpp"

namespace gpubench::worker {

/// Restores the data, calls the operation so many times, and waits for all streams. Returns how
/// long the calls and the wait took.
using PlainBatch = std::function<double(std::int64_t count)>;

/// Times an operation as a user's own loop would, with no graph and by the host's clock. No batch
/// has more than `most_in_a_row` operations.
CrossChecks time_plain_loop(const PlainBatch& run, std::int64_t most_in_a_row, double longest_ns,
                            Clock& clock);

}  // namespace gpubench::worker
