#pragma once

#include <memory>

#include "process/child.hpp"
#include "run/runner.hpp"

namespace gpubench::run {

/// Which device to measure on.
struct DeviceChoice {
  std::string selector = "auto";  ///< Or "host", an index or a UUID.
  bool require_gpu = false;       ///< `auto` does not fall back to the host device.
  bool skip_without_gpu = false;
};

/// The worker program, found beside this one.
fs::path worker_program();

/// Runs jobs in worker processes. When one crashes or hangs, the case in progress takes the blame
/// and a new worker goes on with the rest.
class Workers final : public Runner {
 public:
  /// Starts the first worker, to learn what the device is.
  Workers(const DeviceChoice& choice, Progress& progress);

  const DeviceInfo& device() const { return device_; }
  /// The device, as a worker is told it.
  const std::string& selector() const { return selector_; }
  /// Why `auto` took the host device; empty if it did not.
  const std::string& why_no_gpu() const { return why_no_gpu_; }
  std::vector<TaskResult> run(const Job& job) override;
  /// Lets a worker that waits for a job end by itself, as tools that watch processes expect.
  void dismiss();

 private:
  /// Starts a worker and returns its first event.
  Event start();
  /// Runs tasks that may share a process.
  std::vector<TaskResult> run_group(const std::vector<Task>& tasks);
  /// Gives the ready worker a job, and returns results for at least its first task.
  std::vector<TaskResult> serve(const Job& job);

  Progress& progress_;
  std::string selector_;
  DeviceInfo device_;
  std::string why_no_gpu_;
  std::unique_ptr<process::Child> worker_;
};

}  // namespace gpubench::run
