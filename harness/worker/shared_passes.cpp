#include "worker/shared_passes.hpp"

#include "worker/instance.hpp"
#include "worker/steps.hpp"

namespace gpubench::worker {
namespace {

/// The cases that are set up at once hold at most this share of the GPU's memory.
constexpr double max_memory_share = 1.0 / 16;

bool can_share(const Task& task) {
  return task.kind == TaskKind::count && task.may_share_passes &&
         task.workload.is_plain_launches() &&
         counters::shape_of_range(task.timing, task.counters, task.time_ns).warms_up;
}

bool count_alike(const CounterSettings& one, const CounterSettings& other) {
  return std::tie(one.metrics, one.optional, one.max_passes, one.samples) ==
         std::tie(other.metrics, other.optional, other.max_passes, other.samples);
}

/// Sets up the tasks that have no replay yet, and then counts all.
std::vector<CounterReading> replay_all(Device& device, std::span<const Task> tasks,
                                       std::vector<counters::Replay> replays) {
  auto& profiler = device.profiler();
  if (replays.size() == tasks.size())
    return counters::replay_counters(profiler, tasks[0].counters, replays);
  std::vector<CounterReading> readings;
  Instance::with(
      device, tasks[replays.size()], [](double /*ns*/) {},
      [&](Instance& instance) {
        replays.push_back(instance.replay());
        readings = replay_all(device, tasks, std::move(replays));
      });
  return readings;
}

}  // namespace

std::size_t count_sharing(std::span<const Task> tasks, const DeviceInfo& device) {
  std::size_t count = 0;
  double bytes = 0;
  for (const auto& task : tasks.first(std::min(tasks.size(), counters::max_ranges))) {
    bytes += task.workload.buffer_bytes();
    if (!can_share(task) || !count_alike(task.counters, tasks[0].counters) ||
        bytes > max_memory_share * static_cast<double>(device.memory_bytes))
      break;
    ++count;
  }
  return std::max<std::size_t>(count, 1);
}

std::vector<TaskResult> count_together(Device& device, std::span<const Task> tasks) {
  std::vector<TaskResult> results;
  auto outcome = attempt_task(tasks[0], [&](TaskResult& /*outcome*/) {
    // If there are no counters to be had, no case need be set up.
    device.profiler();
    const auto state_before = device.state();
    const auto readings = replay_all(device, tasks, {});
    device.synchronize();
    device.forget_case();
    const bool is_changed = device.state() != state_before;
    for (const auto& reading : readings) results.push_back({.counters = reading});
    results.back().ends_worker = is_changed;
  });
  if (results.empty()) results.push_back(std::move(outcome));
  return results;
}

}  // namespace gpubench::worker
