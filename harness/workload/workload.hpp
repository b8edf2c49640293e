#pragma once

#include <functional>

#include "compile/cache.hpp"
#include "model/case.hpp"
#include "model/command_line.hpp"
#include "model/job.hpp"
#include "process/child.hpp"
#include "util/diagnostics.hpp"

// What each kind of workload implements. Nothing outside a kind's folder knows which kind it has.

namespace gpubench {

/// What a run lends to a kind that starts its own processes.
class Machine {
 public:
  virtual ~Machine() = default;
  virtual const DeviceInfo& device() const = 0;
  /// The GPU as `CUDA_VISIBLE_DEVICES` names it, so that a program can use no other.
  virtual std::string visible_device() const = 0;
  /// Runs a step, and adds to its result the telemetry and any other process that used the GPU.
  virtual TaskResult watched(const std::string& id, const std::function<TaskResult()>& step) = 0;
  /// Shows which case is in progress, and returns the telemetry since the last call.
  virtual std::optional<Telemetry> move_on_to(const std::string& id) = 0;
  /// Where a kind keeps the processes that it has started ahead. It is emptied before a worker
  /// takes a round, and when the run ends.
  virtual std::shared_ptr<void>& standby() = 0;
};

/// A process, and all its input.
struct PlainProcess {
  process::Command command;
  std::string input;
};

/// Does the tasks of a kind that no worker runs.
class Server {
 public:
  virtual ~Server() = default;
  /// A result for each task. They are the tasks of one round and one group, so one process may do
  /// them all. An `Error` fails them all.
  virtual std::vector<TaskResult> serve(const std::vector<Task>& tasks, Machine& machine) const = 0;

  /// The cases that a `survey` task has found.
  virtual std::vector<Part> parts() const { return {}; }

  /// The process that does some `exec` tasks; none if the kind has no such.
  virtual std::optional<PlainProcess> plain_process(const std::vector<Task>& /*tasks*/,
                                                    const Machine& /*machine*/) const {
    return std::nullopt;
  }

  /// All that it runs and that a task does not say. The text serves only to be compared.
  virtual std::string recipe() const { return {}; }

  /// Whether it starts the processes of several rounds together, which should then follow each
  /// other.
  virtual bool starts_ahead() const { return false; }
};

/// What building gave for one case.
struct Built {
  std::string failure;  ///< Why it cannot run; empty if it can.
  Code code;
  Strings notes;
  WorkerLoad load;  ///< For a worker, unless there is a server.
  std::shared_ptr<const Server> server;
  std::string group;  ///< Cases of different groups never share a process.
  fs::path binary;    ///< The program that is started, if it may load libraries of the user's.
  std::set<compile::Inputs> inputs;
  std::size_t part = 0;  ///< Which of its server's cases it is.
  std::string kernels;   ///< The pattern of a call's kernels whose resources count.
  std::vector<compile::KernelImage>
      images;  ///< The kernels that it can launch, where that is known.
  /// The hash of all its code, launches and data; empty unless they are known to be all.
  std::string fingerprint;
  std::vector<Product> products;
};

/// What a workload is built with, and for.
struct Toolchain {
  const DeviceInfo& device;
  /// The device is only described. Plain C++ is then built for the host, which needs no toolkit.
  bool device_is_absent;
  compile::Cache& cache;
  std::vector<SpecError>& faults;  ///< Of the spec, such as an argument that does not fit.
};

/// Where a workload's device code can be read before it runs.
enum class CodeSource {
  built,     ///< In what building gives.
  programs,  ///< In the programs among its `named_code`, if anywhere.
  run_time,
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
  virtual CodeSource code_source() const { return CodeSource::run_time; }
  /// The program that `exec` and `profile` start; null where that is a worker.
  virtual const CommandLine* command() const { return nullptr; }

  /// Another tool's results as this bench's own parts, with their names for ids; none if they are
  /// not from its program.
  virtual std::vector<CaseResult> adopt(const Results& /*imported*/,
                                        const DeviceInfo& /*device*/) const {
    return {};
  }
};

}  // namespace gpubench
