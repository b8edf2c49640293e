#include "judge/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "judge/differences.hpp"
#include "judge/exit_code.hpp"
#include "judge/imported_ids.hpp"
#include "judge/time_verdict.hpp"
#include "stats/summary.hpp"
#include "store/results_file.hpp"
#include "util/error.hpp"

namespace gpubench::judge {
namespace {

/// With so many files of another tool, each is one round, whatever repetitions it holds.
constexpr std::size_t enough_files = 3;

CaseResult pool_case(std::vector<CaseResult> runs, bool imported) {
  // A failure in any run is not averaged away.
  if (const auto failed = std::ranges::find_if(runs, is_failure, &CaseResult::status);
      failed != runs.end())
    return std::move(*failed);
  const auto untimed = [](const CaseResult& each) { return !each.timing; };
  if (std::ranges::all_of(runs, untimed)) return std::move(runs.back());
  std::erase_if(runs, untimed);
  std::map<std::string, stats::Values> metrics;
  for (const auto& each : runs) {
    for (const auto& [name, value] : each.metrics) metrics[name].push_back(value);
  }
  auto pooled = runs.front();
  for (const auto& [name, values] : metrics) pooled.metrics[name] = stats::median(values);
  if (std::ranges::any_of(runs, &std::string::empty, &CaseResult::stale)) pooled.stale.clear();
  auto& timing = *pooled.timing;
  if (runs.size() > 1) {
    for (auto& run : runs) {
      if (const auto why = why_incomparable(timing, *run.timing); !why.empty())
        throw InputError(fmt::format("the files that are pooled timed {} in different ways: {}",
                                     pooled.id, why));
      if (imported && runs.size() >= enough_files) run.timing->rounds_ns = {run.timing->time_ns};
    }
    pool_rounds(pooled, runs);
  }
  if (imported && runs.size() < enough_files) {
    pooled.notes.push_back(fmt::format(
        "too few independent runs for a firm verdict: {}{}; give the run and its baseline {} files "
        "or more, from "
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

/// Gives each case what its run says of it, as far as the runs differ in that.
void hand_down_headers(std::vector<NamedRun>& runs) {
  const auto differ = [&](const auto& fact) {
    return std::ranges::any_of(
        runs, [&](const NamedRun& each) { return fact(each.second) != fact(runs[0].second); });
  };
  const bool own_runs = differ([](const Results& run) {
    const auto policy = run.policy.value_or(Policy{});
    return std::tuple(policy.ci, policy.allow, is_empty_run(run), run.other_users.empty());
  });
  const bool own_provenance = differ([](const Results& run) {
    const auto made = run.environment.value_or(Provenance{});
    return std::tuple(made.commit, made.dirty, made.driver, made.toolkit, made.card, made.program);
  });
  for (auto& [file, run] : runs) {
    const OwnRun own{run.policy.value_or(Policy{}), is_empty_run(run), !run.other_users.empty()};
    for (auto& result : run.cases) {
      if (own_runs && !result.own_run) result.own_run = own;
      if (own_provenance) result.environment = run.provenance_of(result);
    }
  }
}

/// Adds a run's header to that of the whole. Neither has cases.
void join_header(Results& whole, const Results& run) {
  if (run.policy && run.policy->ci && !(whole.policy && whole.policy->ci))
    whole.policy = run.policy;
  for (const auto& old : run.compared_with) {
    if (std::ranges::count(whole.compared_with, old.source, &OldSide::source) == 0)
      whole.compared_with.push_back(old);
  }
  for (const auto& user : run.other_users) add_unique(whole.other_users, user);
  store::keep_unknown_fields(run, whole);
  if (!whole.selection) return;
  // The whole was asked for all that any of its runs was.
  const auto own = run.selection.value_or(Selection{});
  auto& all = *whole.selection;
  const auto globs = [](const Selection& each) {
    return each.only_case.empty() ? each.filters : Strings{each.only_case};
  };
  if (all.only_case != own.only_case || all.filters != own.filters) {
    all.filters = globs(all).empty() || globs(own).empty() ? Strings{} : globs(all);
    for (const auto& glob : all.filters.empty() ? Strings{} : globs(own))
      add_unique(all.filters, glob);
    all.only_case.clear();
  }
  std::erase_if(all.set_axes, [&](const auto& axis) { return !contains(own.set_axes, axis); });
  all.former_ids.insert(own.former_ids.begin(), own.former_ids.end());
  all.renamed.insert(own.renamed.begin(), own.renamed.end());
  all.only_missing = all.only_missing && own.only_missing;
  all.family = std::max(all.family, own.family);
}

Results join_parts(std::vector<NamedRun> parts) {
  check_shards(parts);
  const auto has_verdicts = [](const NamedRun& part) {
    return part.second.policy || part.second.engine;
  };
  if (std::ranges::none_of(parts, has_verdicts) &&
      (parts.size() > 1 || !parts[0].second.imported.empty()))
    return pool_runs(std::move(parts));
  if (parts.size() == 1) return std::move(parts[0].second);
  hand_down_headers(parts);
  std::optional<Results> header;
  std::map<std::string, std::pair<std::string, CaseResult>> cases;
  std::set<std::string> followed;  // The former ids of the cases that were judged by them.
  for (auto& [file, run] : parts) {
    const auto commit = [](const Results& each) {
      return each.environment ? each.environment->commit : "";
    };
    if (run.selection && run.selection->shard && commit(run) != commit(parts[0].second))
      throw InputError(fmt::format("{} and {} are of different commits", parts[0].first, file));
    for (auto& result : std::exchange(run.cases, {})) {
      const auto [entry, added] = cases.try_emplace(result.id);
      auto& [origin, kept] = entry->second;
      if (!added && !kept.is_missing() && !result.is_missing())
        throw InputError(
            fmt::format("both {} and {} judge {}; `gpubench history` shows many runs of a case",
                        origin, file, result.id));
      if (result.status != Status::skipped && result.verdict)
        followed.insert(result.verdict->baseline_id);
      // Of two runs that do not run a case, the one that does not allow that decides.
      if (added || result.status != Status::skipped ||
          (kept.status == Status::skipped && fails_ci(result, run)))
        entry->second = {file, std::move(result)};
    }
    join_header(header ? *header : header.emplace(run), run);
  }
  auto whole = std::move(header.value());
  if (whole.selection) whole.selection->shard.reset();
  for (auto& [id, entry] : cases) {
    // A case that `requires` skips still exists, so no other has taken its place.
    if (!entry.second.is_missing() || entry.second.skip_passes || !followed.contains(id))
      whole.cases.push_back(std::move(entry.second));
  }
  return whole;
}

}  // namespace

void pool_rounds(CaseResult& result, const std::vector<CaseResult>& runs) {
  auto& pooled = result.timing.value();
  pooled.rounds_ns = pooled.rounds_cycles = pooled.rounds_mhz = {};
  result.metric_rounds.clear();
  for (const auto& each : runs) {
    for (const auto& [metric, values] : each.metric_rounds)
      append(result.metric_rounds[metric], values);
    // Rounds of old code are no better for being among others.
    for (const auto& product : each.products) {
      if (product.behind.empty()) continue;
      std::erase_if(result.products, [&](const Product& own) { return own.name == product.name; });
      result.products.push_back(product);
    }
    const auto& run = each.timing.value();
    append(pooled.rounds_ns, run.rounds_ns);
    append(pooled.rounds_cycles, run.rounds_cycles);
    append(pooled.rounds_mhz, run.rounds_mhz);
    if (pooled.disturbance.empty()) pooled.disturbance = run.disturbance;
    pooled.left_behind_ns = std::max(pooled.left_behind_ns, run.left_behind_ns);
    if (run.cross_checks) keep_least(pooled.cross_checks, *run.cross_checks);
    for (const auto least : {&Timing::first_ns, &Timing::least_mean_ns}) {
      if (run.*least > 0 && (pooled.*least == 0 || run.*least < pooled.*least))
        pooled.*least = run.*least;
    }
  }
  pooled.time_ns = stats::median(pooled.rounds_ns);
  pooled.confirm_from = 0;
}

Results pool_runs(std::vector<NamedRun> runs) {
  check_shards(runs);
  if (runs.size() == 1 && runs[0].second.imported.empty()) return std::move(runs[0].second);
  hand_down_headers(runs);
  Strings order;
  std::map<std::string, std::vector<CaseResult>> by_id;
  for (auto& [file, run] : runs) {
    if (run.device.key != runs[0].second.device.key)
      throw InputError(fmt::format("{} is from {} and {} from {}, so they cannot be pooled",
                                   runs[0].first, runs[0].second.device.key, file, run.device.key));
    if (const auto other = other_hardware(runs[0].second.device, run.device); !other.empty())
      throw InputError(fmt::format("{} and {} cannot be pooled: {}", runs[0].first, file, other));
    for (auto& result : std::exchange(run.cases, {})) {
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
  auto pooled = runs[0].second;
  for (const auto& [file, run] : runs) join_header(pooled, run);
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

std::vector<Results*> runs_of(std::vector<NamedRun>& named) {
  std::vector<Results*> runs;
  for (auto& [file, run] : named) runs.push_back(&run);
  return runs;
}

std::pair<Results, Results> pool_sides(std::vector<NamedRun> old, std::vector<NamedRun> now) {
  // A folder of baselines has those of other devices too.
  const auto is_elsewhere = [&](const NamedRun& run) {
    return run.second.device.key != now.at(0).second.device.key;
  };
  if (!std::ranges::all_of(old, is_elsewhere)) std::erase_if(old, is_elsewhere);
  tell_programs_apart({runs_of(old), runs_of(now)});
  std::pair sides(pool_runs(std::move(old)), pool_runs(std::move(now)));
  match_single_gpu(sides.first, sides.second, false);
  match_single_gpu(sides.second, sides.first, true);
  return sides;
}

std::vector<Results> merge_parts(std::vector<NamedRun> parts) {
  tell_programs_apart({runs_of(parts)});
  std::map<std::string, std::vector<NamedRun>> by_device;
  for (auto& part : parts) by_device[part.second.device.key].push_back(std::move(part));
  std::vector<Results> runs;
  for (auto& [key, own] : by_device) runs.push_back(join_parts(std::move(own)));
  return runs;
}

}  // namespace gpubench::judge
