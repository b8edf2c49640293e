#pragma once

#include <optional>

#include "util/error.hpp"

namespace gpubench::worker {

/// A timing method cannot be used for this work; the message says why.
struct MethodUnavailable : Error {
  using Error::Error;
};

/// An operation put nothing on its stream.
struct NoWork : Error {
  NoWork() : Error("the operation enqueues no work on its stream") {}
};

/// One run of the work under a timer.
struct Reading {
  double ns = 0;
  std::optional<double> clock_mhz;  ///< The SM clock in effect.
  bool interrupted = false;         ///< Another program had the core for part of it.
  double waited_ns = 0;             ///< For how long it had.
  /// How much longer than `ns` the host waited for queued work, as for a turn on the GPU.
  std::optional<double> delay_ns;
};

/// Runs a fixed number of operations and times them.
class Timer {
 public:
  virtual ~Timer() = default;
  /// None if the blocking kernel reached its deadline, so that host delay may have entered the
  /// time.
  virtual std::optional<Reading> time() = 0;
};

}  // namespace gpubench::worker
