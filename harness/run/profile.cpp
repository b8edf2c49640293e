#include "run/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/counter_sets.hpp"
#include "diagnose/diagnosis.hpp"
#include "diagnose/timeline.hpp"
#include "run/measurement.hpp"
#include "run/session.hpp"
#include "run/source_view.hpp"
#include "run/track.hpp"
#include "smi/recording.hpp"
#include "store/protocol.hpp"

namespace gpubench::run {
namespace {

/// A case's operation is launched this often for the sampler.
constexpr std::int64_t sampled_operations = 50;
constexpr std::size_t most_counted_ranges = 8;

bool counts(Engine engine) { return engine == Engine::automatic || engine == Engine::counters; }

class ProfileRun {
 public:
  ProfileRun(const ProfileRequest& request, Workers& workers, Progress& progress)
      : request_(request), workers_(workers), progress_(progress) {}

  /// Settles what a case collects. Counters that the user chose are all that is collected.
  void prepare(Case& bench, bool own_counters) const {
    auto& counters = bench.counters;
    counters.explain = !own_counters;
    if (!counts(request_.engine)) counters.metrics.clear();
    const auto& set = counter_sets().at(bench.workload.command ? counter_sets().size() - 1 : 0);
    for (const auto& metric : counts(request_.engine) && !own_counters ? set.metrics : Strings{}) {
      add_unique(counters.metrics, metric);
      add_unique(counters.optional, metric);
    }
    // The sensors change ten times a second, so they need a second of load to show it.
    if (request_.engine == Engine::monitor) bench.timing.pace = Pace::sustained;
    if (!bench.workload.command) return;
    auto& command = *bench.workload.command;
    command.filter = filter_over(command.filter);
    command.replay = request_.replay.value_or(command.replay);
  }

  /// Adds the engines' findings to a case that has been timed in a worker.
  void look_into(const Case& bench, CaseResult& result) {
    result.profile = Profile{request_.engine};
    if (result.status != Status::ok || request_.engine == Engine::monitor ||
        request_.engine == Engine::counters)
      return;
    const auto injector_for = [&](std::int64_t operations) {
      Task task{TaskKind::exec, bench.id, bench.workload, bench.timing};
      task.timing.chunk = operations;
      return Injector({{worker_program(), workers_.selector(), "--exec"}},
                      store::to_json(Job{{task}}), 10 * bench.timing.timeout_ns);
    };
    try {
      progress_.stage("tracing " + bench.id);
      auto trace = injector_for(1).record(Injection::Mode::trace);
      // A copy or a memset is a case too, and has no kernel.
      const bool has_kernels =
          std::ranges::count(trace.activities, Activity::Kind::kernel, &Activity::kind) > 0;
      auto kernels = has_kernels ? diagnose::select_work(trace, {request_.filter.kernels}, 1).groups
                                 : std::vector<KernelGroup>{};
      add_trace(std::move(trace), kernels, result);
      const auto repeats = result.timing->time_ns < millisecond &&
                                   !bench.timing.each_operation_alone() &&
                                   result.timing->restore == Restore::sample
                               ? sampled_operations
                               : 1;
      auto injector = injector_for(repeats);
      if (request_.engine >= Engine::pc)
        add_listings(injector, hottest(kernels), repeats, *result.profile, result.notes, progress_);
    } catch (const CommandFault& error) {
      result.notes.push_back(std::string("the trace engine could not run: ") + error.what());
      if (request_.engine != Engine::automatic)
        result.notes.push_back("stepped down from " + name_of(request_.engine) + " to monitor");
      result.profile->engine =
          request_.engine == Engine::automatic ? Engine::counters : Engine::monitor;
    } catch (const Error& error) {
      result.status = Status::failed;
      result.reason = error.what();
    }
  }

  /// Returns the command's own case, followed by those of its parts.
  std::vector<CaseResult> run_command(Case& bench) {
    std::vector<CaseResult> results;
    auto track =
        build_tracks({&bench}, results, workers_.device(), compile::Aim::run, progress_).at(0);
    if (results[0].status != Status::ok) return results;
    results[0].profile = Profile{request_.engine};
    std::vector<CaseResult> parts;
    try {
      auto injector = injector_of(track.task(TaskKind::time), workers_.confinement());
      progress_.stage("running " + bench.id);
      if (request_.engine == Engine::monitor) {
        injector.run_plain();
      } else {
        parts = examine(injector, track);
      }
    } catch (const CommandFault& fault) {
      track.fail(fault.status, fault.what());
    } catch (const Error& error) {
      track.fail(Status::failed, error.what());
    }
    track.finish(workers_.device());
    append(results, parts);
    for (auto& result : results)
      result.diagnosis = diagnose::diagnosis_of(result, workers_.device());
    return results;
  }

 private:
  WorkFilter filter_over(WorkFilter filter) const {
    if (!request_.filter.kernels.empty()) filter.kernels = request_.filter.kernels;
    if (!request_.filter.range.empty()) filter.range = request_.filter.range;
    filter.skip = request_.skip.value_or(filter.skip);
    return filter;
  }

  std::vector<KernelGroup> hottest(std::vector<KernelGroup> kernels) const {
    kernels.resize(std::min(kernels.size(), request_.top));
    return kernels;
  }

  void add_trace(Trace trace, const std::vector<KernelGroup>& kernels, CaseResult& result) const {
    result.profile->summary = diagnose::summarise(trace, kernels, workers_.device().cc);
    result.profile->timeline = std::move(trace);
  }

  std::vector<CaseResult> examine(Injector& injector, Track& track) {
    const auto& command = track.bench().workload.command.value();
    auto& result = track.result();
    auto trace = injector.record(Injection::Mode::trace);
    const auto round = round_of(trace, command, Unseen::noted);
    track.add_round(round, "");
    const auto& [pattern, range, skip] = command.filter;
    if (!pattern.empty() || !range.empty() || skip > 0)
      diagnose::crop(trace, diagnose::select_work(trace, command.filter, 1).work);
    add_trace(std::move(trace), round.kernels, result);
    if (request_.engine >= Engine::pc)
      add_listings(injector, hottest(round.kernels), 1, *result.profile, result.notes, progress_);
    try {
      if (counts(request_.engine) && !round.kernels.empty())
        return count_parts(injector, track, round.kernels);
    } catch (const CommandFault& fault) {
      append(result.notes, {std::string("the counters engine could not run: ") + fault.what(),
                            "stepped down from counters to trace"});
      result.profile->engine = Engine::trace;
    }
    return {};
  }

  std::vector<CaseResult> count_parts(Injector& injector, Track& track,
                                      const std::vector<KernelGroup>& all) {
    const auto& result = track.result();
    const auto kernels = hottest(all);
    progress_.stage("counters: " + count_of(kernels.size(), "kernel"));
    const auto readings = injector.count(kernels, track.task(TaskKind::count).counters,
                                         track.bench().workload.command->replay, true);
    std::vector<CaseResult> parts;
    const auto add_part = [&](const std::string& name, double ns,
                              const CounterReading& reading) -> CaseResult& {
      auto id = result.id + "/" + name;
      for (int twin = 2; std::ranges::count(parts, id, &CaseResult::id) > 0; ++twin)
        id = fmt::format("{}/{}/shape={}", result.id, name, twin);
      auto& part = parts.emplace_back(CaseResult{
          .id = id,
          .timing = Timing{.method = Method::activity, .time_ns = ns, .rounds_ns = {ns}}});
      add_reading(reading, part);
      return part;
    };
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      if (!readings[i]) continue;
      auto& part =
          add_part("kernel=" + encode_id_part(kernels[i].launch.kernel),
                   kernels[i].total_ns / static_cast<double>(kernels[i].count), *readings[i]);
      part.code = Code{.main = kernels[i].launch};
    }
    // A range is diagnosed if the kernels that were counted make up nearly all of it.
    const auto& ranges = result.profile->summary->ranges;
    for (std::size_t i = 0;
         i < std::min(ranges.size(), most_counted_ranges) && request_.engine == Engine::counters;
         ++i) {
      const auto inside =
          diagnose::kernels_in_range(*result.profile->timeline, ranges[i].name, kernels);
      double counted_ns = 0;
      for (const auto& group : inside) counted_ns += group.total_ns;
      if (ranges[i].ns > 0 && counted_ns > diagnose::least_counted_share * ranges[i].ns)
        add_part("range=" + encode_id_part(ranges[i].name),
                 counted_ns / static_cast<double>(ranges[i].count),
                 diagnose::combine_readings(inside, readings));
    }
    return parts;
  }

  const ProfileRequest& request_;
  Workers& workers_;
  Progress& progress_;
};

}  // namespace

Results profile(const spec::Options& options, const ProfileRequest& request,
                const DeviceChoice& choice, Progress& progress) {
  const auto load = [&](const DeviceInfo* device) {
    return request.command.empty() ? spec::load(options, device)
                                   : spec::specs_of_command(request.command, options);
  };
  load(nullptr);
  Workers workers({choice.selector, false, choice.skip_without_gpu}, progress);
  if (!workers.why_no_gpu().empty()) throw Error("no GPU to profile: " + workers.why_no_gpu());
  if (!workers.device().can().trace)
    throw InputError(
        "profile needs a GPU; for the host device use a CPU profiler on `gpubench exec`");
  auto specs = load(&workers.device());
  Results results{.device = workers.device(),
                  .environment = provenance_of(workers.device(), specs.suites.at(0).root),
                  .engine = request.engine};

  ProfileRun run(request, workers, progress);
  if ((request.skip || !request.filter.range.empty() || request.replay) &&
      std::ranges::none_of(specs.cases(),
                           [](const Case* bench) { return bench->workload.command.has_value(); }))
    throw InputError(
        "--launch-skip, --range and --replay are for a command; any other case is warmed up and "
        "replayed by itself");
  std::vector<Case*> in_workers;
  for (auto* bench : specs.cases()) {
    run.prepare(*bench, options.counters.has_value());
    if (!bench->workload.command) in_workers.push_back(bench);
  }
  workers.take_turn();
  smi::Recording recording(workers.device().uuid);
  if (!in_workers.empty())
    results = measure_against(in_workers, {}, results, judge::Purpose::profile, workers, progress);
  workers.take_turn();
  for (std::size_t i = 0; i < in_workers.size(); ++i)
    run.look_into(*in_workers[i], results.cases[i]);
  for (auto* bench : specs.cases()) {
    if (bench->workload.command)
      std::ranges::move(run.run_command(*bench), std::back_inserter(results.cases));
  }
  results.telemetry = recording.stop();
  results.other_users = workers.finish();
  for (auto& result : results.cases) {
    result.verdict.reset();
    result.gates.reset();
  }
  return results;
}

}  // namespace gpubench::run
