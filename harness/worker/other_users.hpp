#pragma once

#include <string>

#include "util/quantities.hpp"

// Another process on the GPU shifts the times without making them noisy, so it has to be looked
// for. It takes turns with us in slices of about 2 ms, which a kernel that watches the clock for
// longer sees as a gap.

namespace gpubench::worker {

inline constexpr double watch_ns = 3 * millisecond;

/// What the longest gap of a watch says; empty if we had the GPU to ourselves.
inline std::string disturbance_of(double absent_ns) {
  constexpr double max_absence_ns = 50 * microsecond;
  return absent_ns > max_absence_ns
             ? "another process is using the GPU: it was taken from us for " +
                   format_time(absent_ns)
             : "";
}

}  // namespace gpubench::worker
