#include "worker/tasks.hpp"

#include "worker/instance.hpp"

namespace gpubench::worker {
namespace {

void time_case(Device& device, const Task& task, TaskResult& result) {
  Instance instance(device, task);
  auto settings = task.timing;
  if (device.info().kind == DeviceKind::host) settings.method = Method::host;
  Clock clock;
  result.round = time_round(instance, settings, clock, result.notes);
}

CounterReading count_case(Device& device, const Task& task) {
  try {
    auto& profiler = device.profiler();
    Instance instance(device, task);
    return replay_counters(profiler, task.counters, instance.replay());
  } catch (const CounterError& error) {
    return {.problems = {{error.fault, error.what()}}};
  }
}

}  // namespace

TaskResult run_task(Device& device, JobKind kind, const Task& task) {
  TaskResult result;
  try {
    if (kind == JobKind::time) time_case(device, task, result);
    if (kind == JobKind::count) result.counters = count_case(device, task);
    // A fault that surfaced later would be blamed on the next case.
    device.synchronize();
  } catch (const std::exception& error) {
    return {.status = Status::failed, .reason = error.what()};
  }
  return result;
}

}  // namespace gpubench::worker
