#pragma once

#include <map>
#include <memory>

#include "measure/runner.hpp"
#include "process/child.hpp"
#include "smi/watcher.hpp"
#include "workload/workload.hpp"

namespace gpubench::measure {

/// Which device to measure on.
struct DeviceChoice {
  std::string selector = "auto";  ///< Or "host", an index or a UUID.
  bool require_gpu = false;       ///< `auto` does not fall back to the host device.
  bool skip_without_gpu = false;
};

/// Runs jobs in worker processes. When one crashes or hangs, the case in progress takes the blame
/// and a new worker goes on with the rest.
class Workers final : public Runner, public Machine {
 public:
  /// Starts the first worker, to learn what the device is.
  Workers(const DeviceChoice& choice, Progress& progress);

  const DeviceInfo& device() const override { return device_; }
  /// The device, as a worker is told it.
  const std::string& selector() const { return selector_; }
  /// Why `auto` took the host device; empty if it did not.
  const std::string& why_no_gpu() const { return why_no_gpu_; }
  std::vector<TaskResult> run(const Job& job) override;
  /// The worker that does some `exec` tasks.
  PlainProcess plain_process(const Job& job) const;
  /// Queues for the GPU, so that two runs never disturb each other.
  void lock_gpu();
  std::string visible_device() const override;
  TaskResult watched(const std::string& id, const std::function<TaskResult()>& step) override;
  std::optional<Telemetry> move_on_to(const std::string& id) override;
  std::shared_ptr<void>& standby() override { return standby_; }
  Strings finish() override;

 private:
  /// How many hardware queues a worker's context gets.
  enum class Queues { usual, one };

  /// A worker that has no context yet.
  struct Spare {
    std::unique_ptr<process::Child> child;
    bool is_ready = false;
  };

  Spare spawn(Queues queues, const std::string& executable = {}) const;
  Queues queues_for(const Job& job) const;
  /// A worker's next event while it starts; throws `Error` if it has none.
  static Event await(process::Child& worker);

  /// A worker that has its context and its job, and is alone on the device.
  std::unique_ptr<process::Child> open_worker(const Job& job);
  /// Runs tasks that may share a process.
  std::vector<TaskResult> run_group(const std::vector<Task>& tasks);

  /// Gives a fresh worker a job, and returns results for at least its first task.
  std::vector<TaskResult> serve(const Job& job);

  Progress& progress_;
  std::string selector_;
  DeviceInfo device_;
  std::string why_no_gpu_;
  Descriptor lock_;
  std::unique_ptr<smi::Watcher> watcher_;
  // Starting CUDA takes as long as a round's samples, so the next worker starts while this one
  // works.
  std::map<Queues, Spare> spares_;
  std::shared_ptr<void> standby_;
};

}  // namespace gpubench::measure
