#pragma once

#include <memory>

#include "model/job.hpp"
#include "worker/other_users.hpp"
#include "worker/timer.hpp"

namespace gpubench::worker {

/// A case, ready on its device, as the timing loop sees it.
class Subject {
 public:
  virtual ~Subject() = default;

  /// Puts the data and the cache in the state in which a sample starts.
  virtual void reset() = 0;
  /// Runs operations with no graph or blocking kernel, and waits; returns the host's time to
  /// enqueue them.
  virtual double run_plain(std::int64_t count) = 0;
  /// The host's time to enqueue so many operations.
  virtual double enqueue_ns(std::int64_t count) { return run_plain(count); }
  /// The SM clock during the latest watch for other processes, which draws no power.
  virtual double unloaded_mhz() { return 0; }
  /// Throws `MethodUnavailable`.
  virtual std::unique_ptr<Timer> timer(Method method, std::int64_t count) = 0;
};

/// The passing of time, which tests replace.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual double now();
  virtual void sleep(double ns);
};

/// Takes one round: chooses the chunk if none is given, warms up and samples. Unless a few
/// samples settle it, the lookout watches for other processes before and after. If the graph method
/// is unavailable it falls back to the stream method and adds a note.
Round time_round(Subject& subject, const TimingSettings& settings, Clock& clock, Lookout& lookout,
                 Strings& notes);

}  // namespace gpubench::worker
