#include "commands/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "model/architecture.hpp"
#include "model/counter_sets.hpp"
#include "process/command.hpp"
#include "smi/mps.hpp"
#include "smi/sensors.hpp"
#include "util/environment.hpp"

namespace gpubench::commands {
namespace {

using State = Checkup::State;

/// A counter problem's message is its cause, a semicolon and its remedy.
Checkup from_problem(const char* topic, const CounterProblem& problem) {
  const auto cut = problem.message.find("; ");
  return {topic, State::problem, problem.message.substr(0, cut),
          cut == std::string::npos ? "pass --no-counters; timing needs none"
                                   : problem.message.substr(cut + 2)};
}

std::optional<CounterProblem> problem_of(const TaskResult& outcome) {
  if (!outcome.counters) return CounterProblem{CounterFault::collection, outcome.reason};
  if (outcome.counters->problems.empty()) return std::nullopt;
  return outcome.counters->problems[0];
}

Checkup examine_toolkit() {
  const auto nvcc = find_toolkit_program("nvcc");
  if (nvcc.empty())
    return {"toolkit", State::problem, "nvcc was not found, so .cu files cannot be built",
            "install the CUDA toolkit, or set CUDA_HOME to it"};
  const auto version = process::run({{nvcc, "--version"}}, 60 * second);
  const auto at = version.output.find("release ");
  if (!version.ok() || at == std::string::npos)
    return {"toolkit", State::problem, nvcc.string() + " does not run: " + trim(version.output),
            "reinstall it, or set CUDA_HOME to another"};
  return {"toolkit", State::ok,
          fmt::format("{}, {}", nvcc.string(), split(version.output.substr(at), ',')[0])};
}

Checkup examine_cupti(std::int64_t cc, measure::Progress& progress) {
  measure::Workers workers({"host"}, progress);
  const auto chip = chip_of(cc > 0 ? cc : default_cc);
  const auto outcome =
      workers
          .run({{{.kind = TaskKind::plan, .counters = {counter_sets()[0].metrics}, .chip = chip}}})
          .at(0);
  if (const auto problem = problem_of(outcome)) return from_problem("CUPTI", *problem);
  return {"CUPTI", State::ok,
          fmt::format("it loads, and plans the default set for {} in {} passes", chip,
                      outcome.counters->passes)};
}

void examine_environment(std::vector<Checkup>& found) {
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    found.push_back(
        {"CUDA_VISIBLE_DEVICES", State::note,
         fmt::format("it is '{}', and --device counts only the GPUs that it shows", visible),
         "unset it to see them all"});
  } else {
    found.push_back({"CUDA_VISIBLE_DEVICES", State::ok, "not set"});
  }
  if (env_flag("CUDA_LAUNCH_BLOCKING"))
    found.push_back({"CUDA_LAUNCH_BLOCKING", State::problem,
                     "it is set, so the host's delays enter the times", "unset it"});
  if (const auto tool = env("CUDA_INJECTION64_PATH"); !tool.empty())
    found.push_back({"other profiler", State::problem,
                     "CUDA_INJECTION64_PATH loads " + tool + " into every CUDA program",
                     "unset it"});
  found.push_back(smi::is_mps_running() ? from_problem("MPS", {.message = smi::mps_warning})
                                        : Checkup{"MPS", State::ok, "not running"});
}

void examine_gpu(measure::Workers& workers, std::vector<Checkup>& found) {
  const auto& gpu = workers.device();
  found.push_back({"driver", State::ok,
                   fmt::format("{}; gpubench was built with CUDA {}", gpu.driver, gpu.toolkit)});
  found.push_back(
      {"GPU", State::ok,
       fmt::format("{}, sm_{}, {} SMs, {}; its baselines are under {}", gpu.name, gpu.cc,
                   gpu.sm_count, format_bytes(static_cast<double>(gpu.memory_bytes)), gpu.key)});
  found.push_back(mentions(gpu.name, "MIG")
                      ? Checkup{"MIG", State::note,
                                "this is a MIG instance: it shares clocks and power with the "
                                "others, and lacks the counters of shared units",
                                "pair runs with --against, or use a whole GPU"}
                      : Checkup{"MIG", State::ok, "a whole GPU"});

  Task task{.kind = TaskKind::time,
            .id = "a trial",
            .workload = {.builtin = Builtin{}},
            .counters = {{counter::instructions}, 1},
            .time_ns = millisecond};
  const auto timed = workers.run({{task}}).at(0);
  task.kind = TaskKind::count;
  const auto problem = problem_of(workers.run({{task}}).at(0));
  auto others = workers.finish();
  if (!timed.round)
    found.push_back({"timing", State::problem, timed.reason,
                     "see whether other CUDA programs run, and what `nvidia-smi` says"});
  if (timed.round && !timed.round->disturbance.empty()) others.push_back(timed.round->disturbance);
  found.push_back(others.empty() ? Checkup{"other users", State::ok, "none was seen"}
                                 : Checkup{"other users", State::problem, join(others, "; "),
                                           "give the runner a GPU of its own, or gate on the "
                                           "`stable` counters with time = false"});
  if (problem) {
    found.push_back(from_problem(
        mentions(problem->message, "another profiler") ? "other profiler" : "counters", *problem));
  } else {
    found.push_back({"counters", State::ok,
                     "one pass was read, so they are permitted and no other profiler holds them"});
  }
}

void examine_amd(std::vector<Checkup>& found) {
  const auto amd = smi::open_amd_sensors();
  if (amd.installed && amd.gpus.empty()) found.push_back({"AMD", State::note, amd.why_none});
  for (const auto& gpu : amd.gpus) {
    gpu->read();
    found.push_back(
        {"AMD", State::note,
         gpu->name + ": `monitor` reads it, but kernels are not timed or counted on AMD",
         join(gpu->notes, "; ")});
  }
}

Checkup explain_absence(const std::string& why) {
  if (mentions(why, "built without"))
    return {"GPU", State::problem, why, "install the toolkit, and build gpubench again"};
  if (mentions(why, "driver is") || mentions(why, "update the driver")) {
    return {"driver", State::problem, why,
            "install the NVIDIA driver, or start the container with --gpus all; `check` and "
            "--device host need none"};
  }
  return {"GPU", State::problem, why,
          "see what `nvidia-smi -L` lists, and check CUDA_VISIBLE_DEVICES"};
}

}  // namespace

std::vector<Checkup> examine_machine(const measure::DeviceChoice& choice,
                                     measure::Progress& progress) {
  std::vector<Checkup> found;
  std::int64_t cc = 0;
  try {
    measure::Workers workers({choice.selector}, progress);
    cc = workers.device().cc;
    if (workers.device().can().run_kernels) examine_gpu(workers, found);
    if (!workers.why_no_gpu().empty()) found.push_back(explain_absence(workers.why_no_gpu()));
  } catch (const Error& error) {
    found.push_back(explain_absence(error.what()));
  }
  found.push_back(examine_toolkit());
  found.push_back(examine_cupti(cc, progress));
  examine_environment(found);
  examine_amd(found);
  return found;
}

}  // namespace gpubench::commands
