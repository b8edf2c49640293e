#pragma once

#include "worker/device.hpp"

namespace gpubench::worker {

/// One block of a GPU's memory, from whose start every case takes its buffers. The driver would
/// give a case other physical pages after other cases, and so another time.
class Arena {
 public:
  Arena() = default;
  Arena(Allocation block, std::size_t bytes) : block_(std::move(block)), bytes_(bytes) {}

  std::size_t bytes() const { return bytes_; }
  /// Null if it does not fit. No room is used again until all that was taken has been let go.
  Allocation take(std::size_t bytes);

 private:
  Allocation block_;
  std::size_t bytes_ = 0;
  std::size_t used_ = 0;
};

/// The size of the arena in which a task should run, or zero for none.
std::size_t arena_bytes(const Task& task, const DeviceInfo& device);

}  // namespace gpubench::worker
