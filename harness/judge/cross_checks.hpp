#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// Whether a rough time has grown by far more than one host differs from another, and by more than
/// `added_ns`.
bool has_grown(double was_ns, double is_ns, double accepted_pct, double added_ns);

/// Which cross-check has grown so much that an equal time proves nothing; empty if none has.
std::string failed_cross_check(const Timing& old, const Timing& now, double accepted_pct);

/// Whether one that a round takes by the host's clock has.
bool host_clock_disagrees(const Timing& old, const CrossChecks& now);

/// A note if the first operation does far more on the GPU than it did; else empty. It fails
/// nothing, since a table that is built once looks just like a cached result.
std::string new_one_time_work(const Timing& old, const Timing& now);

}  // namespace gpubench::judge
