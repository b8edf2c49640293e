#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/results.hpp"

// What the program and its workers say to each other.

namespace gpubench {

/// The descriptor on which a worker writes its events.
inline constexpr int event_descriptor = 3;

enum class JobKind { time, count };
constexpr auto enum_names(JobKind) { return std::array{"time", "count"}; }

/// One case's part of a job.
struct Task {
  std::string id;
  Workload workload;
  TimingSettings timing;
  CounterSettings counters;
  double time_ns = 0;  ///< Of one operation, once it is known.
};

/// All that one worker process does.
struct Job {
  JobKind kind = JobKind::time;
  std::vector<Task> tasks;
};

/// The samples that one process took of one case.
struct Round {
  Method method = Method::graph;
  std::int64_t chunk = 1;
  std::vector<double> samples_ns;  ///< Of one operation.
  double tick_ns = 0;
  std::optional<double> enqueue_ns;  ///< The host's time to enqueue one chunk with no graph.
};

/// The counters of one case.
struct CounterReading {
  Metrics values;
  std::int64_t passes = 0;
  std::vector<CounterProblem> problems;
};

/// How a task ended.
struct TaskResult {
  Status status = Status::ok;
  std::string reason;
  Strings notes;
  std::optional<Round> round;
  std::optional<CounterReading> counters;
  double elapsed_ns = 0;  ///< The task's wall time, with its share of the worker's start.
};

/// `ready` or `no_device` comes first; then `finished` for each task in turn; `done` comes last.
enum class EventKind { ready, no_device, finished, done };
constexpr auto enum_names(EventKind) {
  return std::array{"ready", "no_device", "finished", "done"};
}

/// One line from a worker.
struct Event {
  EventKind kind = EventKind::done;
  std::optional<DeviceInfo> device;
  std::optional<TaskResult> result;
  std::string message;
};

}  // namespace gpubench
