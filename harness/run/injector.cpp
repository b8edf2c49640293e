#include "run/injector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/signature.hpp"
#include "core/counter_sets.hpp"
#include "core/environment.hpp"
#include "diagnose/selection.hpp"
#include "run/workers.hpp"
#include "store/protocol.hpp"
#include "store/trace_file.hpp"

namespace gpubench::run {
namespace {

/// Replaying a launch takes a quarter of a second. Percentages come from the hottest few, while a
/// count is right only if it has them all.
constexpr std::size_t most_replayed = 8;
constexpr std::size_t most_replayed_for_counts = 64;

fs::path injected_library() {
  auto path = worker_program().parent_path() / "libgpubench-inject.so";
  if (fs::exists(path)) return path;
  throw CommandFault(Status::failed,
                     "this gpubench was built without CUPTI, which sees a command's work; rebuild "
                     "it with CUDA 12.6 or later");
}

}  // namespace

void Injector::run(const process::Command& command) const {
  process::Child child(command);
  child.send(input_);
  const auto exit = child.wait(now_ns() + timeout_ns_);
  child.stop();
  if (!exit)
    throw CommandFault(Status::timed_out,
                       fmt::format("not done after {}; if it is only slow, raise 'timeout'{}",
                                   format_time(timeout_ns_), last_words(child)));
  if (!exit->ok())
    throw CommandFault(exit->signal != 0 ? Status::crashed : Status::failed,
                       "the command ended with " + exit->describe() + last_words(child));
}

void Injector::run_plain() const { run(command_); }

std::vector<fs::path> Injector::files(const char* extension) const {
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator(folder())) {
    if (entry.path().extension() == extension) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Harvest> Injector::probe(const Injection& request) {
  if (const auto other = env("CUDA_INJECTION64_PATH"); !other.empty())
    throw CommandFault(Status::failed,
                       "another profiler is injected already (CUDA_INJECTION64_PATH is " + other +
                           "); run without it");
  for (const char* extension : {trace_extension, harvest_extension}) {
    for (const auto& file : files(extension)) fs::remove(file);
  }
  write_file(folder() / injection_request, store::to_json(request));
  auto command = command_;
  command.environment[injection_variable] = folder();
  command.environment["CUDA_INJECTION64_PATH"] = injected_library();
  if (request.mode == Injection::Mode::ranges || request.mode == Injection::Mode::trace)
    command.environment["NVTX_INJECTION64_PATH"] = injected_library();
  run(command);
  std::vector<Harvest> harvests;
  for (const auto& file : files(harvest_extension)) {
    for (const auto& line : split(trim(read_bytes(file)), '\n'))
      harvests.push_back(store::parse_harvest(line));
  }
  std::erase_if(harvests, [&](const Harvest& harvest) {
    return !harvest.fault && (harvest.pick < 0 || harvest.pick >= std::ssize(request.picks));
  });
  return harvests;
}

Trace Injector::record(Injection::Mode mode) {
  for (const auto& harvest : probe({mode}))
    throw CommandFault(Status::failed,
                       "the command's work cannot be seen: " + harvest.fault.value().message);
  const auto traces = files(trace_extension);
  if (traces.empty())
    throw CommandFault(Status::failed,
                       "the command never started CUDA, or cleared its environment first");
  auto trace = store::read_trace(traces);
  for (const auto& file : traces) fs::remove(file);
  for (auto& name : trace.names) {
    if (name.starts_with("_Z")) name = compile::demangle(name).name;
  }
  return trace;
}

std::vector<std::optional<CounterReading>> Injector::count(const std::vector<KernelGroup>& groups,
                                                           const CounterSettings& counters,
                                                           Replayed replay) {
  const bool has_counts =
      std::ranges::any_of(counters.metrics, is_count) && groups.size() <= most_replayed_for_counts;
  Injection request{
      .mode = replay == Replayed::kernel ? Injection::Mode::counters : Injection::Mode::pass,
      .counters = counters};
  std::vector<std::size_t> picked;
  for (std::size_t i = 0; i < groups.size() && (has_counts || picked.size() < most_replayed); ++i) {
    if (groups[i].ordinal < 0) continue;
    picked.push_back(i);
    request.picks.push_back({groups[i].symbol, groups[i].ordinal});
  }
  std::vector<std::optional<CounterReading>> readings(groups.size());
  std::optional<CounterProblem> fault;
  for (bool more = !picked.empty(); more && !fault; ++request.pass) {
    more = false;
    for (auto& harvest : probe(request)) {
      if (harvest.fault) fault = harvest.fault;
      if (harvest.counters) readings[picked[harvest.pick]] = std::move(harvest.counters);
      more = more || (!harvest.fault && !readings[picked[harvest.pick]] &&
                      request.pass + 1 < counters.max_passes);
    }
  }
  if (groups.empty() ||
      std::ranges::any_of(readings, [](const auto& reading) { return reading.has_value(); }))
    return readings;
  readings[0] =
      CounterReading{.problems = {fault.value_or(CounterProblem{
                         CounterFault::collection,
                         picked.empty() ? "the kernels are launched from graphs, where CUPTI "
                                          "cannot replay them; run them once without a graph"
                                        : "the launches that were timed did not come again; make "
                                          "the command launch the same kernels in each run"})}};
  return readings;
}

Injector injector_of(const Task& task, const std::string& gpu) {
  const auto& line = task.workload.command.value();
  process::Command command{line.argv, line.folder, line.environment};
  if (!gpu.empty()) command.environment.try_emplace("CUDA_VISIBLE_DEVICES", gpu);
  return {command, "", task.timing.timeout_ns};
}

TaskResult round_of(const Trace& trace, const CommandLine& command) {
  auto selected = diagnose::select_work(trace, command.filter, command.operations);
  return {.round = Round{.method = Method::activity,
                         .samples_ns = {selected.time_ns},
                         .launches = selected.launches},
          .kernels = std::move(selected.groups)};
}

TaskResult run_command_task(const Task& task, const std::string& gpu) {
  try {
    const auto& command = task.workload.command.value();
    auto injector = injector_of(task, gpu);
    if (task.kind == TaskKind::count)
      return {.counters = diagnose::combine_readings(
                  task.kernels, injector.count(task.kernels, task.counters, command.replay))};
    return round_of(injector.record(command.filter.range.empty() ? Injection::Mode::work
                                                                 : Injection::Mode::ranges),
                    command);
  } catch (const CommandFault& fault) {
    return {fault.status, fault.what()};
  } catch (const Error& error) {
    return {Status::failed, error.what()};
  }
}

}  // namespace gpubench::run
