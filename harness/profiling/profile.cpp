#include "profiling/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnose/diagnosis.hpp"
#include "diagnose/timeline.hpp"
#include "measure/case_run.hpp"
#include "measure/discovery.hpp"
#include "measure/measurement.hpp"
#include "model/counter_sets.hpp"
#include "process/programs.hpp"
#include "profiling/case_process.hpp"
#include "profiling/source_view.hpp"
#include "smi/recording.hpp"
#include "store/protocol.hpp"
#include "workload/build.hpp"

namespace gpubench::profiling {
namespace {

constexpr std::size_t most_counted_ranges = 8;

bool counts(Engine engine) { return engine == Engine::automatic || engine == Engine::counters; }

bool is_command(const Case* bench) {
  return bench->workload && bench->workload->command() != nullptr;
}

class ProfileRun {
 public:
  ProfileRun(const ProfileRequest& request, measure::Workers& workers, measure::Progress& progress)
      : request_(request), workers_(workers), progress_(progress) {}

  /// Settles what a case collects. Counters that the user chose are all that is collected.
  void prepare(Case& bench) const {
    const bool own_counters = request_.own_counters;
    auto& counters = bench.counters;
    counters.explain = !own_counters;
    if (!counts(request_.engine)) counters.metrics.clear();
    const auto& set = counter_sets().at(is_command(&bench) ? counter_sets().size() - 1 : 0);
    for (const auto& metric : counts(request_.engine) && !own_counters ? set.metrics : Strings{}) {
      add_unique(counters.metrics, metric);
      add_unique(counters.optional, metric);
    }
    // The sensors change ten times a second, so they need a second of load to show it.
    if (request_.engine == Engine::monitor) bench.timing.pace = Pace::sustained;
  }

  /// Adds the engines' findings to a case that has been timed in a worker.
  void look_into(const Case& bench, const Built& built, CaseResult& result) {
    result.profile = Profile{request_.engine};
    if (result.status != Status::ok || (built.server && !built.load.python) ||
        request_.engine == Engine::monitor || request_.engine == Engine::counters)
      return;
    try {
      progress_.stage("tracing " + bench.id);
      auto trace = injector_of(bench, built, 1, workers_).value().record(Injection::Mode::trace);
      const auto kernels = kernels_in(trace, {request_.filter.kernels});
      add_trace(std::move(trace), kernels, result);
      const auto repeats = repeats_for(bench, result.timing.value());
      auto injector = injector_of(bench, built, repeats, workers_);
      if (request_.engine >= Engine::pc)
        add_listings(injector.value(), hottest(kernels), repeats, *result.profile, result.notes,
                     progress_);
    } catch (const tracer::CommandFault& error) {
      result.notes.push_back(std::string("the trace engine could not run: ") + error.what());
      if (request_.engine != Engine::automatic)
        result.notes.push_back("fell back from " + name_of(request_.engine) + " to monitor");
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
    auto case_run =
        measure::start_case_runs(
            {&bench}, build_cases({&bench}, workers_.device(), progress_.announcer()), results)
            .at(0);
    if (results[0].status != Status::ok) return results;
    results[0].profile = Profile{request_.engine};
    std::vector<CaseResult> parts;
    try {
      auto injector = tracer::injector_of(command_of(bench), workers_.visible_device(),
                                          bench.timing.timeout_ns);
      progress_.stage("running " + bench.id);
      if (request_.engine == Engine::monitor) {
        injector.run_plain();
      } else {
        parts = examine(injector, case_run);
      }
    } catch (const tracer::CommandFault& fault) {
      case_run.fail(fault.status, fault.what());
    } catch (const Error& error) {
      case_run.fail(Status::failed, error.what());
    }
    case_run.finish(workers_.device());
    append(results, parts);
    for (auto& result : results)
      result.diagnosis = diagnose::diagnosis_of(result, workers_.device());
    return results;
  }

 private:
  /// A case's command, with what the request says in place of the spec.
  CommandLine command_of(const Case& bench) const {
    auto command = *bench.workload->command();
    auto& filter = command.filter;
    if (!request_.filter.kernels.empty()) filter.kernels = request_.filter.kernels;
    if (!request_.filter.range.empty()) filter.range = request_.filter.range;
    filter.skip = request_.skip.value_or(filter.skip);
    command.replay = request_.replay.value_or(command.replay);
    return command;
  }

  std::vector<KernelGroup> hottest(std::vector<KernelGroup> kernels) const {
    kernels.resize(std::min(kernels.size(), request_.top));
    return kernels;
  }

  void add_trace(Trace trace, const std::vector<KernelGroup>& kernels, CaseResult& result) const {
    result.profile->summary = diagnose::summarise(trace, kernels, workers_.device().cc);
    result.profile->timeline = std::move(trace);
  }

  std::vector<CaseResult> examine(tracer::Injector& injector, measure::CaseRun& case_run) {
    const auto command = command_of(case_run.bench());
    auto& result = case_run.result();
    auto trace = injector.record(Injection::Mode::trace);
    const auto round = tracer::round_of(trace, command, tracer::Unseen::noted);
    case_run.add_round(round, "");
    const auto& [pattern, range, skip] = command.filter;
    if (!pattern.empty() || !range.empty() || skip > 0)
      diagnose::crop(trace, diagnose::select_work(trace, command.filter, 1).work);
    add_trace(std::move(trace), round.kernels, result);
    if (request_.engine >= Engine::pc)
      add_listings(injector, hottest(round.kernels), 1, *result.profile, result.notes, progress_);
    try {
      if (counts(request_.engine) && !round.kernels.empty())
        return count_parts(injector, case_run, round.kernels);
    } catch (const tracer::CommandFault& fault) {
      append(result.notes, {std::string("the counters engine could not run: ") + fault.what(),
                            "fell back from counters to trace"});
      result.profile->engine = Engine::trace;
    }
    return {};
  }

  std::vector<CaseResult> count_parts(tracer::Injector& injector, measure::CaseRun& case_run,
                                      const std::vector<KernelGroup>& all) {
    const auto& result = case_run.result();
    const auto kernels = hottest(all);
    progress_.stage("counters: " + count_of(kernels.size(), "kernel"));
    const auto readings = injector.count(kernels, case_run.task(TaskKind::count).counters,
                                         command_of(case_run.bench()).replay, true);
    std::vector<CaseResult> parts;
    const auto add_part = [&](const std::string& name, double ns,
                              const CounterReading& reading) -> CaseResult& {
      auto id = result.id + "/" + name;
      for (int twin = 2; std::ranges::count(parts, id, &CaseResult::id) > 0; ++twin)
        id = fmt::format("{}/{}/shape={}", result.id, name, twin);
      auto& part = parts.emplace_back(CaseResult{
          .id = id,
          .timing =
              Timing{.setup = {.method = Method::activity}, .time_ns = ns, .rounds_ns = {ns}}});
      measure::add_reading(reading, part);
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
  measure::Workers& workers_;
  measure::Progress& progress_;
};

}  // namespace

Results profile(const std::function<spec::Specs(const DeviceInfo*, const Discovered&)>& load,
                const ProfileRequest& request, const measure::DeviceChoice& choice,
                measure::Progress& progress, const spec::BeforeWork& before_work) {
  load(nullptr, {});
  measure::Workers workers({choice.selector, false, choice.skip_without_gpu}, progress);
  if (!workers.why_no_gpu().empty()) throw Error("no GPU to profile: " + workers.why_no_gpu());
  if (!workers.device().can().trace)
    throw InputError(
        "profile needs a GPU; for the host device use a CPU profiler on `gpubench exec`");
  auto specs = load(&workers.device(), {});
  Results results{.device = workers.device(),
                  .environment = measure::provenance_of(workers.device(), specs.suites.at(0).root),
                  .engine = request.engine};
  before_work(specs);
  const auto build = [&](const std::vector<Case*>& cases) {
    return build_cases(cases, workers.device(), progress.announcer());
  };
  specs = load(&workers.device(),
               measure::discover(specs.cases(), {build, workers, progress}, false).now);

  ProfileRun run(request, workers, progress);
  if ((request.skip || !request.filter.range.empty() || request.replay) &&
      std::ranges::none_of(specs.cases(), is_command))
    throw InputError(
        "--launch-skip, --range and --replay are for a command; any other case is warmed up and "
        "replayed by itself");
  std::vector<Case*> in_workers;
  for (auto* bench : specs.cases()) {
    run.prepare(*bench);
    if (!is_command(bench)) in_workers.push_back(bench);
  }
  workers.lock_gpu();
  smi::Recording recording(workers.device().uuid);
  for (auto* bench : in_workers) bench->rounds.rounds = 1;
  const auto built = build(in_workers);
  if (!in_workers.empty())
    results = measure::measure_against(
        in_workers, {}, results, judge::Purpose::profile,
        {[&](const auto& /*cases*/) { return std::vector(built); }, workers, progress});
  workers.lock_gpu();
  for (std::size_t i = 0; i < in_workers.size(); ++i)
    run.look_into(*in_workers[i], built[i], results.cases[i]);
  for (auto* bench : specs.cases()) {
    if (is_command(bench))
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

}  // namespace gpubench::profiling
