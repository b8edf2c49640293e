#include "judge/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "judge/time_verdict.hpp"
#include "stats/summary.hpp"

namespace gpubench::judge {
namespace {

/// With so many files of another tool, each is one round, whatever repetitions it holds.
constexpr std::size_t enough_files = 3;

CaseResult pool_case(std::vector<CaseResult> all, bool imported) {
  // A failure in any run is not averaged away.
  if (const auto failed = std::ranges::find_if(all, is_failure, &CaseResult::status);
      failed != all.end())
    return std::move(*failed);
  if (std::ranges::none_of(all, [](const CaseResult& each) { return each.timing.has_value(); }))
    return std::move(all.back());
  std::vector<Timing> runs;
  std::map<std::string, stats::Values> metrics;
  for (const auto& each : all) {
    if (each.timing) runs.push_back(*each.timing);
    for (const auto& [name, value] : each.metrics) metrics[name].push_back(value);
  }
  auto pooled = std::move(
      *std::ranges::find_if(all, [](const CaseResult& each) { return each.timing.has_value(); }));
  for (const auto& [name, values] : metrics) pooled.metrics[name] = stats::median(values);
  auto& timing = *pooled.timing;
  if (runs.size() > 1) {
    for (auto& run : runs) {
      if (const auto why = why_incomparable(timing, run); !why.empty())
        throw InputError(
            fmt::format("the files of one side timed {} in different ways: {}", pooled.id, why));
      if (imported && runs.size() >= enough_files) run.rounds_ns = {run.time_ns};
    }
    pool_rounds(timing, runs);
  }
  if (imported && runs.size() < enough_files) {
    pooled.notes.push_back(fmt::format(
        "too few independent runs for a firm verdict: {}{}; give each side {} files or more, from "
        "separate runs",
        runs.size(),
        timing.rounds_ns.size() > runs.size() ? ", whose repetitions share a process" : "",
        enough_files));
  }
  return pooled;
}

void check_shards(const std::vector<NamedRun>& parts) {
  std::map<std::int64_t, std::string> files;
  const Shard* first = nullptr;
  for (const auto& [file, run] : parts) {
    if (!run.selection || !run.selection->shard) continue;
    const auto& shard = *run.selection->shard;
    if (first == nullptr) first = &shard;
    if (shard.count != first->count || shard.split != first->split)
      throw InputError(
          fmt::format("{} and {} are shards of different splits; run all with the same specs, "
                      "baselines and flags",
                      files.begin()->second, file));
    if (!files.emplace(shard.index, file).second)
      throw InputError(fmt::format("shard {}/{} is there twice: {} and {}", shard.index,
                                   shard.count, files[shard.index], file));
  }
  for (std::int64_t index = 1; first != nullptr && index <= first->count; ++index) {
    if (!files.contains(index))
      throw InputError(fmt::format("shard {}/{} is missing for {}", index, first->count,
                                   parts[0].second.device.key));
  }
}

Results join_parts(std::vector<NamedRun> parts) {
  check_shards(parts);
  const auto has_verdicts = [](const NamedRun& part) {
    return part.second.policy || part.second.engine;
  };
  if (std::ranges::none_of(parts, has_verdicts) &&
      (parts.size() > 1 || !parts[0].second.imported.empty()))
    return pool_runs(std::move(parts));
  auto whole = parts[0].second;
  whole.cases.clear();
  std::map<std::string, std::pair<std::string, std::size_t>> places;
  for (auto& [file, run] : parts) {
    const auto commit = [](const Results& each) {
      return each.environment ? each.environment->commit : "";
    };
    if (run.selection && run.selection->shard && commit(run) != commit(whole))
      throw InputError(fmt::format("{} and {} are of different commits", parts[0].first, file));
    if (run.policy && run.policy->ci && !(whole.policy && whole.policy->ci))
      whole.policy = run.policy;
    for (const auto& old : run.compared_with) {
      if (std::ranges::count(whole.compared_with, old.source, &OldSide::source) == 0)
        whole.compared_with.push_back(old);
    }
    for (const auto& user : run.other_users) add_unique(whole.other_users, user);
    for (auto& result : run.cases) {
      const auto [place, added] = places.try_emplace(result.id, file, whole.cases.size());
      if (added) {
        whole.cases.push_back(std::move(result));
      } else if (whole.cases[place->second.second].is_missing()) {
        whole.cases[place->second.second] = std::move(result);
      } else if (!result.is_missing()) {
        throw InputError(
            fmt::format("both {} and {} judge {}; `gpubench history` shows many runs of a case",
                        place->second.first, file, result.id));
      }
    }
  }
  if (parts.size() > 1) {
    if (whole.selection) whole.selection->shard.reset();
    std::ranges::sort(whole.cases, {}, &CaseResult::id);
  }
  return whole;
}

}  // namespace

void pool_rounds(Timing& pooled, const std::vector<Timing>& runs) {
  pooled.rounds_ns = pooled.rounds_cycles = pooled.rounds_mhz = {};
  for (const auto& run : runs) {
    append(pooled.rounds_ns, run.rounds_ns);
    append(pooled.rounds_cycles, run.rounds_cycles);
    append(pooled.rounds_mhz, run.rounds_mhz);
    if (pooled.disturbance.empty()) pooled.disturbance = run.disturbance;
  }
  pooled.time_ns = stats::median(pooled.rounds_ns);
  pooled.confirm_from = 0;
}

Results pool_runs(std::vector<NamedRun> runs) {
  check_shards(runs);
  if (runs.size() == 1 && runs[0].second.imported.empty()) return std::move(runs[0].second);
  Strings order;
  std::map<std::string, std::vector<CaseResult>> by_id;
  for (auto& [file, run] : runs) {
    if (run.device.key != runs[0].second.device.key)
      throw InputError(fmt::format("{} is from {} and {} from {}, so they cannot be one side",
                                   runs[0].first, runs[0].second.device.key, file, run.device.key));
    for (auto& result : run.cases) {
      auto& same = by_id[result.id];
      if (same.empty()) order.push_back(result.id);
      same.push_back(std::move(result));
    }
  }
  Strings commits;
  for (const auto& [file, run] : runs) {
    if (run.environment && !run.environment->commit.empty())
      add_unique(commits, short_commit(run.environment->commit));
  }
  auto pooled = std::move(runs[0].second);
  pooled.cases.clear();
  if (pooled.selection) pooled.selection->shard.reset();
  for (const auto& id : order) {
    const bool mixed = commits.size() > 1 && by_id[id].size() > 1;
    auto& result =
        pooled.cases.emplace_back(pool_case(std::move(by_id[id]), !pooled.imported.empty()));
    if (mixed)
      result.notes.push_back("its rounds are pooled from the commits " +
                             clip(join(commits, ", "), 100));
  }
  return pooled;
}

std::vector<Results> merge_parts(std::vector<NamedRun> parts) {
  std::map<std::string, std::vector<NamedRun>> by_device;
  for (auto& part : parts) by_device[part.second.device.key].push_back(std::move(part));
  std::vector<Results> runs;
  for (auto& [key, own] : by_device) runs.push_back(join_parts(std::move(own)));
  return runs;
}

}  // namespace gpubench::judge
