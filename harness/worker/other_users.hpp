#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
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

/// Watches before and after the rounds of one process. A quiet watch that has only just ended one
/// round also opens the next.
class Lookout {
 public:
  /// `watch` gives the longest gap of one watch.
  Lookout(std::function<double()> watch, std::function<double()> now)
      : watch_(std::move(watch)), now_(std::move(now)) {}

  /// Whether the latest watch, however long ago, saw no other process.
  bool was_quiet() {
    if (!has_watched_) look();
    return quiet_at_ns_ > -HUGE_VAL;
  }

  /// Takes a round, and returns what disturbed it.
  std::string around(const std::function<void()>& round) {
    const double before = now_() - quiet_at_ns_ < watch_ns ? 0 : look();
    round();
    return disturbance_of(std::max(before, look()));
  }

 private:
  double look() {
    const double gap_ns = watch_();
    has_watched_ = true;
    quiet_at_ns_ = disturbance_of(gap_ns).empty() ? now_() : -HUGE_VAL;
    return gap_ns;
  }

  std::function<double()> watch_;
  std::function<double()> now_;
  bool has_watched_ = false;
  double quiet_at_ns_ = -HUGE_VAL;
};

}  // namespace gpubench::worker
