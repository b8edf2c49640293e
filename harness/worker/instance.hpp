#pragma once

#include "worker/buffers.hpp"
#include "worker/replay_loop.hpp"
#include "worker/timing_loop.hpp"

namespace gpubench::worker {

/// A case set up on a device: its buffers and its operation.
class Instance final : public Subject {
 public:
  Instance(Device& device, const Task& task);

  void reset() override;
  double run_plain(std::int64_t count) override;
  std::unique_ptr<Timer> timer(Method method, std::int64_t count) override;
  /// The same workload, sized for a counter pass.
  Replay replay();

 private:
  Device& device_;
  const Task& task_;
  Buffers buffers_;
  Operation operation_;
};

}  // namespace gpubench::worker
