#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "model/trace.hpp"
#include "model/worker_load.hpp"

// What the program and its workers say to each other.

namespace gpubench {

/// The descriptor on which a worker writes its events.
inline constexpr int event_descriptor = 3;

/// What a worker does with a case.
enum class TaskKind {
  time,     ///< Takes one round.
  count,    ///< Replays it under counters.
  trace,    ///< Notes what one operation puts on the GPU.
  capture,  ///< Tries to capture it in a graph, and notes what escapes.
  plan,     ///< Plans its counter passes for a chip, with no GPU.
  search,   ///< Searches a chip's metrics for the words in its id, with no GPU.
  watch,    ///< Looks for another user of the GPU, and runs no case.
  exec,     ///< Runs it once, plainly; with a chunk, that often after a warm-up.
  survey,   ///< Runs a benchmark program through, to learn which cases it has.
};
constexpr auto enum_names(TaskKind) {
  return std::array{"time",   "count", "trace", "capture", "plan",
                    "search", "watch", "exec",  "survey"};
}

constexpr bool needs_no_gpu(TaskKind kind) {
  return kind == TaskKind::plan || kind == TaskKind::search;
}

class Server;

/// One case's part of a job.
struct Task {
  TaskKind kind = TaskKind::time;
  std::string id;
  WorkerLoad workload;
  TimingSettings timing;
  CounterSettings counters;
  double time_ns = 0;    ///< Of one operation, once it is known.
  bool verify = false;   ///< Check the outputs before and after timing.
  bool audit = false;    ///< Check that what is timed is what one operation does on fresh data.
  bool settled = false;  ///< The baseline has these settings, so it takes more to change them.
  double loop_ns = 0;    ///< If set, time host code in a plain loop too, for at most so long.
  std::string chip;      ///< To plan for.
  bool may_share_passes = false;     ///< With its neighbours; a fault is then not surely its own.
  std::vector<KernelGroup> kernels;  ///< Of a command, once it has been timed.
  std::string group;                 ///< Tasks of different groups never share a process.
  bool old_side = false;
  Strings watched;  ///< Files that count among the result's `files_used` if the code opens them.
  std::shared_ptr<const Server> server;  ///< Does the task in place of a worker.
  std::int64_t rounds_to_come = 0;  ///< About so many, for a server that starts processes ahead.
  std::size_t part = 0;             ///< As building gave it.
  Strings tool_metrics;             ///< Those of a benchmark program's own that are needed.
};

/// All that one worker process does.
struct Job {
  std::vector<Task> tasks;
  std::vector<KnownCase> known;
};

/// The samples that one process took of one case.
struct Round {
  Method method = Method::graph;
  std::int64_t chunk = 1;
  std::vector<double> samples_ns;  ///< Of one operation.
  double tick_ns = 0;
  std::optional<double> enqueue_ns;  ///< The host's time to enqueue one chunk with no graph.
  std::optional<double> clock_mhz;   ///< The SM clock in effect.
  std::int64_t launches = 0;
  double first_ns = 0;      ///< Of the very first operation, where no trace can tell what it did.
  double mean_ns = 0;       ///< Of all samples, without the time that other programs took.
  std::string disturbance;  ///< What else used the device, if anything did.
  std::string choices;      ///< What autotuners chose for the operation.
  Metrics tool_metrics;     ///< What a benchmark program reported beside the time.
};

/// What holding a round against single operations found. With no member set, the round stands.
struct Audit {
  std::optional<Method> method;  ///< What the case must be timed with instead, as is the next.
  std::optional<Restore> restore;
  std::string why;

  bool changes_settings() const { return method || restore; }
};

/// The counters of one case.
struct CounterReading {
  Metrics values;
  std::int64_t passes = 0;
  std::vector<CounterProblem> problems;
};

/// A kernel, copy or memset that ran on the GPU.
struct GpuWork {
  std::string name;  ///< A kernel's mangled name, "memcpy" or "memset".
  std::string shape;
  std::int64_t stream = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<KernelLaunch> launch;  ///< Of a kernel.
  bool pageable = false;               ///< A copy's host memory is not pinned.
  bool launches_more = false;  ///< A kernel can launch kernels or graphs, which are not recorded.
  std::string cubin;           ///< The file that holds a kernel, if cubins are kept.
  std::int64_t order = 0;      ///< It grows with each launch. Only the worker knows it.
};

/// What a `trace` or `capture` task saw.
struct SeenWork {
  std::string untraced;        ///< Why the GPU's work could not be seen; empty if it could.
  std::vector<GpuWork> work;   ///< What ran; in a capture, nothing should.
  bool other_streams = false;  ///< Some of it was on a stream that the events do not wait for.
  bool empty_graph = false;    ///< The capture succeeded, and holds nothing.
  /// Set if the same kernels took far longer in the very first operation than in a later one.
  std::string shrinks;
  std::optional<CrossChecks> cross_checks;
  /// Set if operations differ in what they launch: the GPU's busy time with an average one.
  std::optional<double> mean_ns;
  bool varies = false;  ///< Later operations launched a kernel that `work` lacks.
  std::optional<double> peak_memory_bytes;  ///< Of a call, if it was asked for.
  bool captured = false;  ///< Of Python code, as is the next: a graph takes all its work.
  bool waits = false;     ///< It cannot be enqueued while the GPU is blocked.
};

/// An entry of a chip's catalogue.
struct MetricInfo {
  std::string name;
  std::string description;
  std::string unit;
  std::int64_t passes = 0;  ///< 0 if they were not worked out.
};

/// How a task ended.
struct TaskResult {
  Status status = Status::ok;
  std::string reason;
  Strings notes;
  std::optional<Round> round;
  Strings files_used;  ///< The libraries that the case's code loaded, and the watched files.
  std::optional<Audit> audit;  ///< Absent if none was asked for, or if it was disturbed.
  bool ends_worker = false;    ///< The case left the process in another state than it found it in.
  double left_behind_ns = 0;   ///< The work that an operation leaves to another thread.
  std::optional<CrossChecks> cross_checks;
  std::optional<WorkDone> work_done;
  std::optional<CounterReading> counters;
  std::optional<SeenWork> seen_work;
  std::vector<MetricInfo> metrics;
  std::vector<KernelGroup> kernels;  ///< Of a command.
  std::optional<Code> code;          ///< If it is known only once it has run.
  Metrics exact;                     ///< Of one operation, such as its peak memory.
  std::optional<Work> work;          ///< If the user's code says it.
  std::string frameworks;            ///< With their versions.
  std::optional<PythonCase> python;
  std::optional<Telemetry> telemetry;  ///< Added by the program, as are the next two.
  std::vector<Product> products;
  double elapsed_ns = 0;  ///< The task's wall time, with its share of the worker's start.
};

/// `ready` or `no_device` comes first. After a line on its input the worker makes its context, and
/// is `ready` again for the job. Then comes `finished` for each task in turn; `done` comes last.
/// Within a task, `slow` tells of a step that took long, such as one operation. An interpreter
/// is `ready` once, takes its cases in its own order, and says when each has `started`.
enum class EventKind { ready, no_device, slow, started, finished, done };
constexpr auto enum_names(EventKind) {
  return std::array{"ready", "no_device", "slow", "started", "finished", "done"};
}

/// One line from a worker.
struct Event {
  EventKind kind = EventKind::done;
  std::optional<DeviceInfo> device;
  std::optional<Abilities> abilities;
  std::optional<TaskResult> result;
  std::string message;
  double step_ns = 0;
  double free_bytes = 0;  ///< Of the GPU, as an interpreter starts to wait.
};

}  // namespace gpubench
