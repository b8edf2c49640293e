#include "tracer/injector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "compile/code_identity.hpp"
#include "compile/signature.hpp"
#include "diagnose/unselected.hpp"
#include "model/counter_sets.hpp"
#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "store/trace_file.hpp"
#include "util/environment.hpp"

namespace gpubench::tracer {
namespace {

/// Replaying a launch takes a quarter of a second.
constexpr std::size_t most_replayed = 64;
constexpr double probe_allowance_ns = 5 * second;

/// Chooses the launches to replay, and returns the group of each. Percentages need only the groups
/// that take most of the time. A count that is asked for by name may be gated, and so is the mean
/// of three launches.
std::vector<std::size_t> add_picks(const std::vector<KernelGroup>& groups, bool each,
                                   Injection& request) {
  const auto& counters = request.counters;
  const bool all =
      each || (std::ranges::any_of(counters.metrics, is_count) && groups.size() <= most_replayed);
  const bool thorough = std::ranges::any_of(counters.metrics, [&](const auto& metric) {
    return is_count(metric) && !contains(counters.optional, metric);
  });
  double wanted_ns = 0;
  for (const auto& group : groups)
    wanted_ns += std::midpoint(diagnose::least_counted_share, 1.0) * group.total_ns;
  std::vector<std::size_t> group_of;
  for (std::size_t i = 0; i < std::min(groups.size(), most_replayed) && (all || wanted_ns > 0);
       ++i) {
    for (const auto ordinal : groups[i].ordinals) {
      request.picks.push_back(pick_of(groups[i], ordinal));
      group_of.push_back(i);
      if (!thorough) break;
    }
    if (!groups[i].ordinals.empty()) wanted_ns -= groups[i].total_ns;
  }
  return group_of;
}

fs::path injected_library() {
  auto path = process::worker_program().parent_path() / "libgpubench-inject.so";
  if (fs::exists(path)) return path;
  throw CommandFault(Status::failed,
                     "this gpubench was built without CUPTI, which sees a command's work; rebuild "
                     "it with CUDA 12.6.2 or later");
}

}  // namespace

void Injector::run(const process::Command& command, double timeout_ns, const char* advice) const {
  process::Child child(command);
  child.send(input_);
  const auto exit = child.wait(now_ns() + timeout_ns);
  child.stop();
  if (!exit)
    throw CommandFault(Status::timed_out,
                       fmt::format("not done after {}; if it is only slow, raise 'timeout'{}{}",
                                   format_time(timeout_ns), advice, process::last_words(child)));
  if (!exit->ok())
    throw CommandFault(exit->signal != 0 ? Status::crashed : Status::failed,
                       "the command ended with " + exit->describe() + process::last_words(child));
}

void Injector::run_plain() const { run(command_, timeout_ns_); }

std::vector<fs::path> Injector::files(const char* extension) const {
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator(folder())) {
    if (entry.path().extension() == extension) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::vector<ProbeResult> Injector::probe(const Injection& request) {
  if (const auto other = env("CUDA_INJECTION64_PATH"); !other.empty())
    throw CommandFault(Status::failed,
                       "another profiler is injected already (CUDA_INJECTION64_PATH is " + other +
                           "); run without it");
  for (const char* extension : {trace_extension, probe_extension}) {
    for (const auto& file : files(extension)) fs::remove(file);
  }
  write_file(folder() / injection_request, store::to_json(request));
  auto command = command_;
  command.environment[injection_variable] = folder();
  command.environment["CUDA_INJECTION64_PATH"] = injected_library();
  if (request.mode == Injection::Mode::ranges || request.mode == Injection::Mode::trace)
    command.environment["NVTX_INJECTION64_PATH"] = injected_library();
  run(command, timeout_ns_ + probe_allowance_ns * static_cast<double>(request.picks.size()),
      request.records() ? ""
                        : ". A kernel that waits for the host or for another kernel cannot be "
                          "probed; leave it out with 'kernels'");
  std::vector<ProbeResult> results;
  for (const auto& file : files(probe_extension)) {
    for (const auto& line : split(trim(read_bytes(file)), '\n'))
      results.push_back(store::parse_probe_result(line));
  }
  std::erase_if(results, [&](const ProbeResult& probed) {
    return !probed.fault && (probed.pick < 0 || probed.pick >= std::ssize(request.picks));
  });
  return results;
}

Trace Injector::record(Injection::Mode mode, bool with_memory) {
  for (const auto& probed : probe({.mode = mode, .counters = {.peak_memory = with_memory}}))
    throw CommandFault(Status::failed,
                       "the command's work cannot be seen: " + probed.fault.value().message);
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
                                                           Replayed replay, bool each) {
  Injection request{
      .mode = replay == Replayed::kernel ? Injection::Mode::counters : Injection::Mode::pass,
      .counters = counters};
  const auto group_of = add_picks(groups, each, request);
  std::vector<std::optional<CounterReading>> by_pick(group_of.size());
  std::optional<CounterProblem> fault;
  for (bool more = !group_of.empty(); more && !fault; ++request.pass) {
    more = false;
    for (auto& probed : probe(request)) {
      if (probed.fault) fault = probed.fault;
      if (probed.counters) by_pick[probed.pick] = std::move(probed.counters);
      more = more ||
             (!probed.fault && !by_pick[probed.pick] && request.pass + 1 < counters.max_passes);
    }
  }
  std::vector<std::optional<CounterReading>> readings(groups.size());
  for (auto from = group_of.begin(); from != group_of.end();) {
    const auto to = std::upper_bound(from, group_of.end(), *from);
    const std::vector own(by_pick.begin() + (from - group_of.begin()),
                          by_pick.begin() + (to - group_of.begin()));
    const KernelGroup part{.total_ns = 1, .each_operation = 1 / static_cast<double>(own.size())};
    if (std::ranges::count(own, true, &std::optional<CounterReading>::has_value) == std::ssize(own))
      readings[*from] = diagnose::combine_readings(std::vector(own.size(), part), own);
    from = to;
  }
  if (!fault && std::ranges::none_of(readings, &std::optional<CounterReading>::has_value)) {
    fault = {CounterFault::collection,
             group_of.empty() ? "the kernels are launched from graphs, where CUPTI cannot replay "
                                "them; run them once without a graph"
                              : "the launches that were timed did not come again; make the command "
                                "launch the same kernels in each run"};
  }
  if (fault && !readings.empty())
    (readings[0] ? *readings[0] : readings[0].emplace()).problems.push_back(*fault);
  return readings;
}

Injector injector_of(const CommandLine& line, const std::string& gpu, double timeout_ns) {
  process::Command command{line.argv, line.folder, line.environment};
  command.environment["CUDA_VISIBLE_DEVICES"] = gpu;
  return {command, "", timeout_ns};
}

TaskResult round_of(const Trace& trace, const CommandLine& command, Unseen unseen) {
  auto selected = diagnose::select_work(trace, command.filter, command.operations);
  if (!selected.unseen.empty() && unseen == Unseen::refused)
    throw Error(selected.unseen + "; time it as a 'call', or leave it out with 'kernels'");
  if (!selected.unseen.empty()) selected.notes.push_back(selected.unseen);
  auto code = compile::code_of_command(selected.groups);
  code.makeup = std::move(selected.makeup);
  return {.notes = std::move(selected.notes),
          .round = Round{.method = Method::activity,
                         .samples_ns = {selected.time_ns},
                         .launches = selected.launches},
          .cross_checks =
              diagnose::cross_checks_of(trace, command.filter, selected, command.operations),
          .kernels = selected.groups,
          .code = std::move(code),
          .exact = {{"launches", selected.work_each_operation}}};
}

}  // namespace gpubench::tracer
