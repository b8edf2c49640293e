#pragma once

#include <functional>

#include "compile/cache.hpp"
#include "model/case.hpp"
#include "model/command_line.hpp"
#include "model/job.hpp"
#include "util/diagnostics.hpp"

// What each kind of workload implements. Nothing outside a kind's folder knows which kind it has.

namespace gpubench {

/// What a run lends to a kind that starts its own processes.
class Machine {
 public:
  virtual ~Machine() = default;
  /// The GPU as `CUDA_VISIBLE_DEVICES` names it, so that a program can use no other.
  virtual std::string visible_device() const = 0;
  /// Runs a step, and adds to its result the telemetry and any other process that used the GPU.
  virtual TaskResult watched(const std::string& id, const std::function<TaskResult()>& step) = 0;
};

/// Does the tasks of a kind that no worker runs.
class Server {
 public:
  virtual ~Server() = default;
  /// A result for each task. They are the tasks of one round and one group, so one process may do
  /// them all. An `Error` fails them all.
  virtual std::vector<TaskResult> serve(const std::vector<Task>& tasks, Machine& machine) const = 0;
};

/// What building gave for one case.
struct Built {
  std::string failure;  ///< Why it cannot run; empty if it can.
  Code code;
  Strings notes;
  WorkerLoad load;  ///< For a worker, unless there is a server.
  std::shared_ptr<const Server> server;
  std::string group;  ///< Cases of different groups never share a process.
  fs::path binary;    ///< The program that a server starts, if it may load libraries of the user's.
  std::set<compile::Inputs> inputs;
};

/// What a workload is built with, and for.
struct Toolchain {
  const DeviceInfo& device;
  /// The device is only described. Plain C++ is then built for the host, which needs no toolkit.
  bool device_is_absent;
  compile::Cache& cache;
  std::vector<SpecError>& faults;  ///< Of the spec, such as an argument that does not fit.
};

/// What a case runs, as its spec gives it.
class Workload {
 public:
  virtual ~Workload() = default;

  /// An `Error` fails the case, and a `SpecError` the run. It may be called again for one case, as
  /// `Cache::for_each` says.
  virtual Built build(const Case& bench, Toolchain& tools) const = 0;

  /// For the other side of a pair: the same, with its paths into today's tree moved. Null if it has
  /// no paths.
  virtual std::shared_ptr<const Workload> moved(const Relocation& /*relocation*/) const {
    return nullptr;
  }
  /// The code that the spec names, and the folders in which it is looked for.
  virtual std::vector<fs::path> named_code() const { return {}; }
  /// The program that `exec` and `profile` start; null where that is a worker.
  virtual const CommandLine* command() const { return nullptr; }
};

}  // namespace gpubench
