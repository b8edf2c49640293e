#include "run/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/architecture.hpp"
#include "core/counter_sets.hpp"
#include "judge/exit_code.hpp"
#include "judge/judge.hpp"
#include "run/baselines.hpp"
#include "run/shards.hpp"
#include "run/track.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"

namespace gpubench::run {
namespace {

std::vector<DeviceInfo> choose_targets(const spec::Specs& specs, const Workers& workers,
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

/// Returns whether the case asks for a counter that it can never get.
bool add_plan(Track& track, const TaskResult& outcome) {
  auto& result = track.result();
  if (!outcome.counters || std::ranges::count(outcome.counters->problems, CounterFault::profiler,
                                              &CounterProblem::fault) > 0) {
    result.notes.push_back(
        "counters were not checked: " +
        (outcome.counters ? outcome.counters->problems.back().message : outcome.reason));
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
         std::ranges::any_of(track.bench().gates.metrics, never_read);
}

class Checker {
 public:
  Checker(const spec::Options& options, Workers& workers, Progress& progress)
      : options_(options), workers_(workers), progress_(progress) {}

  Results check(const DeviceInfo& target) {
    auto specs = spec::load(options_, &target);
    if (options_.shard) keep_shard(specs, *options_.shard, true);
    Results results{.device = target, .unmeasured = true};
    auto tracks = build_tracks(
        specs.cases(), results.cases, target,
        workers_.device().kind == target.kind ? compile::Aim::run : compile::Aim::check, progress_);
    if (target.can().count) plan_counters(tracks, target);

    for (auto& track : tracks) track.add_launch_metrics(target);
    judge::judge_resources(results, read_baselines(specs, options_, results));
    // A bare architecture is no device, so no baseline could ever be stored under its name.
    if (target.key.starts_with("sm_")) results.compared_with.clear();
    return results;
  }

  bool bad_counters() const { return bad_counters_; }

 private:
  void plan_counters(std::vector<Track>& tracks, const DeviceInfo& target) {
    std::vector<Track*> planned;
    Job job;
    for (auto& track : tracks) {
      auto counters = track.task(TaskKind::plan).counters;
      if (track.result().status == Status::skipped || counters.metrics.empty()) continue;
      planned.push_back(&track);
      job.tasks.push_back({.kind = TaskKind::plan,
                           .id = track.bench().id,
                           .counters = std::move(counters),
                           .chip = chip_of(target.cc)});
    }
    const auto outcomes = workers_.run(job);
    for (std::size_t i = 0; i < planned.size(); ++i)
      bad_counters_ = add_plan(*planned[i], outcomes[i]) || bad_counters_;
  }

  const spec::Options& options_;
  Workers& workers_;
  Progress& progress_;
  bool bad_counters_ = false;
};

}  // namespace

Checked check_specs(const spec::Options& options, std::optional<int> cc, const DeviceChoice& choice,
                    const Policy& policy, Progress& progress) {
  const auto specs = spec::load(options, nullptr);
  Workers workers({choice.selector}, progress);
  Checker checker(options, workers, progress);
  Checked checked;
  Results all{.selection = Selection{.shard = options.shard}, .policy = policy};
  for (const auto& target : choose_targets(specs, workers, cc))
    append(all.cases, checked.targets.emplace_back(checker.check(target)).cases);
  checked.code = checker.bad_counters() ? ExitCode::bad_input : judge::exit_code_of(all);
  return checked;
}

}  // namespace gpubench::run
