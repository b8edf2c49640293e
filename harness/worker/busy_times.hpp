#pragma once

#include "worker/runnable.hpp"

// The cross-checks that go by the GPU's clock.

namespace gpubench::worker {

/// The time in which any of some work ran.
double busy_ns(const std::vector<GpuWork>& work);

/// How many operations are looked at, for a launcher that changes its ways or state that wears out.
/// They stay within some milliseconds, and within what CUPTI records at once.
std::int64_t operations_to_watch(const std::vector<GpuWork>& one);

/// It gets the work of the very first operation and of two later ones, and traces more.
CrossChecks busy_times(Runnable& runnable, const std::vector<GpuWork>& first,
                       const std::vector<GpuWork>& one, const std::vector<GpuWork>& late);

/// A call is compiled with a default stream for each thread, and its project may not be. This is
/// how long its work would take if that on the markers' streams ran alone, as on the legacy stream.
double legacy_ns(std::vector<GpuWork> work, const std::vector<GpuWork>& markers);

}  // namespace gpubench::worker
