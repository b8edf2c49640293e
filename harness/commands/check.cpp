#include "commands/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "baseline/baselines.hpp"
#include "baseline/shards.hpp"
#include "judge/exit_code.hpp"
#include "judge/judge.hpp"
#include "measure/case_run.hpp"
#include "model/architecture.hpp"
#include "model/counter_sets.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "workload/build.hpp"

namespace gpubench::commands {
namespace {

/// Whether the spec names a counter, and not only a built-in set, which takes what a chip has.
bool names_a_counter(const CounterSettings& counters) {
  return std::ranges::any_of(counters.metrics, [&](const std::string& metric) {
    return !is_launch_metric(metric) && !contains(counters.optional, metric);
  });
}

/// Returns whether the case asks for a counter that it can never get.
bool add_plan(measure::CaseRun& case_run, const TaskResult& outcome) {
  auto& result = case_run.result();
  if (!outcome.counters || std::ranges::count(outcome.counters->problems, CounterFault::profiler,
                                              &CounterProblem::fault) > 0) {
    const auto why =
        "counters were not checked: " +
        (outcome.counters ? outcome.counters->problems.back().message : outcome.reason);
    if (result.verdict && names_a_counter(case_run.bench().counters)) {
      result.verdict->gates.push_back({"counters", GateState::unevaluated, why});
    } else {
      result.notes.push_back(why);
    }
    return false;
  }
  const auto& plan = *outcome.counters;
  result.counter_problems = plan.problems;
  if (plan.passes > 0) result.metrics[replay_passes_metric] = static_cast<double>(plan.passes);
  const auto never_read = [&](const Gate& gate) {
    return is_counter(gate.metric) && !is_launch_metric(gate.metric) &&
           !plan.values.contains(gate.metric);
  };
  return std::ranges::any_of(
             plan.problems,
             [](const auto& problem) { return problem.fault != CounterFault::pass_cap; }) ||
         std::ranges::any_of(case_run.bench().gates.metrics, never_read);
}

class Checker {
 public:
  Checker(const spec::Options& options, measure::Workers& workers, measure::Progress& progress)
      : options_(options), workers_(workers), progress_(progress) {}

  Results check(const DeviceInfo& target) {
    auto specs = spec::load(options_, &target);
    if (options_.shard) baseline::keep_shard(specs, *options_.shard, true);
    Results results{.device = target, .unmeasured = true};
    const auto cases = specs.cases();
    auto case_runs = measure::start_case_runs(
        cases,
        build_cases(cases, target, progress_.announcer(), workers_.device().kind != target.kind),
        results.cases);

    for (auto& case_run : case_runs) case_run.add_launch_metrics(target);
    judge::judge_resources(results, baseline::read_baselines(specs, options_, results));
    if (target.can().count) plan_counters(case_runs, target);
    // A bare architecture is no device, so no baseline could ever be stored under its name.
    if (target.key.starts_with("sm_")) results.compared_with.clear();
    return results;
  }

  bool bad_counters() const { return bad_counters_; }

 private:
  void plan_counters(std::vector<measure::CaseRun>& case_runs, const DeviceInfo& target) {
    std::vector<measure::CaseRun*> planned;
    Job job;
    for (auto& case_run : case_runs) {
      auto counters = case_run.task(TaskKind::plan).counters;
      if (case_run.result().status == Status::skipped || counters.metrics.empty()) continue;
      planned.push_back(&case_run);
      job.tasks.push_back({.kind = TaskKind::plan,
                           .id = case_run.bench().id,
                           .counters = std::move(counters),
                           .chip = chip_of(target.cc)});
    }
    const auto outcomes = workers_.run(job);
    for (std::size_t i = 0; i < planned.size(); ++i)
      bad_counters_ = add_plan(*planned[i], outcomes[i]) || bad_counters_;
  }

  const spec::Options& options_;
  measure::Workers& workers_;
  measure::Progress& progress_;
  bool bad_counters_ = false;
};

}  // namespace

std::vector<DeviceInfo> choose_targets(const spec::Specs& specs, const measure::Workers& workers,
                                       std::optional<int> cc) {
  const auto& present = workers.device();
  if (workers.why_no_gpu().empty() && (!cc || present.cc == *cc)) return {present};
  std::vector<DeviceInfo> targets;
  for (const auto& suite : specs.suites) {
    for (const auto& file : store::find_baselines(suite.baselines, suite.name)) {
      auto device = store::read_results(file).device;
      if (device.cc == 0) device.cc = cc.value_or(default_cc);
      device.uuid.clear();
      const bool wanted = device.can().run_kernels && device.cc == cc.value_or(device.cc);
      if (wanted && std::ranges::count(targets, device.key, &DeviceInfo::key) == 0)
        targets.push_back(device);
    }
  }
  if (!targets.empty()) return targets;
  const auto name = fmt::format("sm_{}", cc.value_or(default_cc));
  return {{.name = name + ", with no GPU or baseline", .key = name, .cc = cc.value_or(default_cc)}};
}

Checked check_specs(const spec::Options& options, std::optional<int> cc,
                    const measure::DeviceChoice& choice, const Policy& policy,
                    measure::Progress& progress, const spec::BeforeWork& before_work) {
  const auto specs = spec::load(options, nullptr);
  before_work(specs);
  measure::Workers workers({choice.selector}, progress);
  Checker checker(options, workers, progress);
  Checked checked;
  Results all{.selection = Selection{.shard = options.shard}, .policy = policy};
  for (const auto& target : choose_targets(specs, workers, cc))
    append(all.cases, checked.targets.emplace_back(checker.check(target)).cases);
  checked.code = checker.bad_counters() ? ExitCode::bad_input : judge::exit_code_of(all);
  return checked;
}

}  // namespace gpubench::commands
