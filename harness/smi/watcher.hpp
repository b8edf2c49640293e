#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "smi/nvml.hpp"

namespace gpubench::smi {

/// Polls a GPU from a thread of its own, which does not disturb the times.
class Watcher {
 public:
  explicit Watcher(const std::string& uuid);

  /// The highest readings, and every limit met, since the last call; none without NVML.
  std::optional<Telemetry> take();
  /// Each poll takes a lock of the driver, for which a command's launches may have to wait.
  void poll_rarely(bool rarely) { rarely_ = rarely; }
  /// The other processes that hold the GPU, as "python3 (pid 12)". Ask while no worker does.
  Strings other_users();

 private:
  void poll();

  std::mutex mutex_;
  std::unique_ptr<Nvml> nvml_;
  std::optional<Telemetry> seen_;
  std::atomic<bool> rarely_ = false;
  std::jthread thread_;
};

/// Folds later readings into earlier ones.
void merge_telemetry(std::optional<Telemetry>& into, const Telemetry& later);

}  // namespace gpubench::smi
