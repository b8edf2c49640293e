#include "run/baselines.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "process/git.hpp"
#include "store/baseline_store.hpp"
#include "store/result_sets.hpp"

namespace gpubench::run {
namespace {

using Action = BaselineEdit::Action;

std::set<std::string> ids_of(const std::vector<Suite>& suites) {
  std::set<std::string> ids;
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases) ids.insert(bench.id);
  }
  return ids;
}

/// The cases' ids, and those that they had before a rename.
std::set<std::string> claimed_ids(const std::vector<Suite>& suites) {
  auto ids = ids_of(suites);
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases) ids.insert(bench.was);
  }
  return ids;
}

std::optional<double> time_of(const CaseResult& result) {
  return result.timing ? std::optional(result.timing->time_ns) : std::nullopt;
}

/// Whether a stored case is that of another spec file with the same suite name, which is not among
/// these. It is then neither missing nor to be pruned.
bool belongs_elsewhere(const CaseResult& stored, const Suite& suite,
                       const std::vector<Suite>& suites, const std::set<std::string>& ids) {
  if (!stored.location || ids.contains(stored.id)) return false;
  const auto file = (suite.root / stored.location->file).lexically_normal();
  std::error_code ignored;
  return std::ranges::count(suites, file, &Suite::file) == 0 && fs::is_regular_file(file, ignored);
}

/// The stored cases that a suite's `was` keys name in other suites' files.
std::vector<CaseResult> from_other_suites(const Suite& suite, const std::string& device_key) {
  std::map<std::string, std::set<std::string>> wanted;
  for (const auto& bench : suite.cases) {
    if (!bench.was.empty() && suite_of(bench.was) != suite.name)
      wanted[suite_of(bench.was)].insert(bench.was);
  }
  std::vector<CaseResult> found;
  for (const auto& [name, ids] : wanted) {
    const auto baseline =
        store::read_baseline(store::baseline_path(suite.baselines, device_key, name))
            .value_or(Results{});
    for (auto result : baseline.cases) {
      result.environment = baseline.provenance_of(result);
      if (ids.contains(result.id)) found.push_back(std::move(result));
    }
  }
  return found;
}

/// Moves the entries of renamed cases to their new ids, and returns those ids.
std::set<std::string> carry_over(Results& baseline, const Suite& suite,
                                 const std::string& device_key) {
  auto others = from_other_suites(suite, device_key);
  std::set<std::string> moved;
  for (const auto& bench : suite.cases) {
    if (bench.was.empty() || std::ranges::count(baseline.cases, bench.id, &CaseResult::id) > 0)
      continue;
    if (const auto other = std::ranges::find(others, bench.was, &CaseResult::id);
        other != others.end())
      baseline.cases.push_back(*other);
    const auto entry = std::ranges::find(baseline.cases, bench.was, &CaseResult::id);
    if (entry == baseline.cases.end()) continue;
    entry->id = bench.id;
    moved.insert(bench.id);
  }
  return moved;
}

/// Puts a judged case into a baseline if it is chosen, and says what became of it.
BaselineEdit store_case(const CaseResult& result, const Results& run,
                        const judge::UpdateChoice& choice,
                        std::map<std::string, CaseResult>& stored) {
  const auto old = stored.find(result.id);
  BaselineEdit edit{.id = result.id,
                    .old_ns = old != stored.end() ? time_of(old->second) : std::nullopt,
                    .new_ns = time_of(result)};
  if (!result.verdict) {
    edit.action = is_failure(result.status) ? Action::refused : Action::skipped;
    edit.why =
        is_failure(result.status) ? name_of(result.status) + ": " + result.reason : result.reason;
    return edit;
  }
  if (!result.timing->disturbance.empty() && (!result.gates || result.gates->rest_on_time())) {
    edit.action = Action::refused;
    edit.why = result.timing->disturbance;
    return edit;
  }
  edit.why = name_of(judge::outcome_to_store(*result.verdict));
  if (!judge::should_store(result, choice)) {
    if (old == stored.end())
      edit = {.id = result.id,
              .action = Action::skipped,
              .new_ns = edit.new_ns,
              .why = "not chosen by --only"};
    return edit;
  }
  auto replacement = judge::as_stored(result, run);
  if (old != stored.end()) store::keep_unknown_fields(old->second, replacement);
  // A run collects evidence only for cases that it expects to be stored.
  if (old != stored.end() && replacement.evidence.empty() && result.verdict->code_unchanged)
    replacement.evidence = old->second.evidence;
  edit.action = old != stored.end() ? Action::replaced : Action::added;
  stored[result.id] = std::move(replacement);
  return edit;
}

/// Judges a run against the baseline as it is under the lock, which another update may have
/// changed.
bool update_file(Results& baseline, Results run, const Suite& suite,
                 const judge::UpdateChoice& choice, const fs::path& path,
                 std::vector<BaselineEdit>& edits) {
  if (baseline.cases.empty()) baseline.device.key = run.device.key;
  const auto renamed = carry_over(baseline, suite, run.device.key);
  const auto ids = ids_of({suite});
  judge::OldCases old;
  old.add(baseline);
  judge::judge_run(run, old);
  std::map<std::string, CaseResult> stored;
  for (auto& result : baseline.cases) stored[result.id] = std::move(result);
  bool changed = false;
  for (const auto& result : run.cases) {
    if (!ids.contains(result.id) || result.is_missing()) continue;
    auto& edit = edits.emplace_back(store_case(result, run, choice, stored));
    edit.path = display_path(path);
    if (edit.action == Action::kept && renamed.contains(result.id)) {
      edit.action = Action::added;
      edit.why = "renamed";
    }
    changed = changed || edit.action == Action::added || edit.action == Action::replaced;
  }
  baseline.cases.clear();
  for (auto& [id, result] : stored) baseline.cases.push_back(std::move(result));
  store::keep_unknown_fields(baseline.device, run.device);
  baseline.device = run.device;
  baseline.device.uuid.clear();
  return changed;
}

}  // namespace

judge::OldCases read_baselines(const std::vector<Suite>& suites, Results& run) {
  judge::OldCases old;
  const auto ids = claimed_ids(suites);
  std::set<fs::path> seen;
  for (const auto& suite : suites) {
    const auto path = store::baseline_path(suite.baselines, run.device.key, suite.name);
    if (!seen.insert(path).second) continue;
    auto baseline = store::read_baseline(path);
    const auto runs = [](const Case& bench) { return bench.skip_reason.empty(); };
    if (std::ranges::any_of(suite.cases, runs)) {
      run.compared_with.push_back(
          {display_path(path), baseline.has_value(), false, baseline && process::is_edited(path)});
    }
    if (baseline) {
      std::erase_if(baseline->cases, [&](const CaseResult& stored) {
        return belongs_elsewhere(stored, suite, suites, ids);
      });
      old.add(std::move(*baseline));
    }
    Results renamed{.device = run.device, .cases = from_other_suites(suite, run.device.key)};
    for (const auto& result : renamed.cases) {
      const auto former =
          store::baseline_path(suite.baselines, run.device.key, suite_of(result.id));
      if (std::ranges::count(run.compared_with, display_path(former), &OldSide::source) == 0)
        run.compared_with.push_back({display_path(former), true});
    }
    old.add(std::move(renamed));
  }
  return old;
}

void check_baselines_writable(const std::vector<Suite>& suites, const DeviceInfo& device) {
  for (const auto& suite : suites) {
    if (!suite.cases.empty())
      ensure_writable(store::baseline_path(suite.baselines, device.key, suite.name));
  }
}

std::vector<Results> read_earlier_runs(const Strings& files, const std::vector<Suite>& suites) {
  const auto ids = ids_of(suites);
  std::vector<Results> runs;
  for (auto& [file, results] : store::read_runs(files, store::Copies::kept)) {
    if (!results.imported.empty() || results.engine)
      throw InputError("--from: " + file +
                       " is a profile or another tool's file, which cannot be a baseline");
    std::erase_if(results.cases, [&](const CaseResult& result) {
      return !ids.contains(result.id) || result.is_missing();
    });
    if (results.cases.empty()) continue;
    auto run = std::ranges::find(runs, results.device.key,
                                 [](const Results& each) { return each.device.key; });
    if (run == runs.end()) run = runs.insert(run, Results{.device = results.device});
    judge::merge_run(*run, std::move(results));
  }
  if (runs.empty())
    throw InputError("--from: the results hold none of the cases that the specs name");
  for (const auto& run : runs) check_baselines_writable(suites, run.device);
  return runs;
}

std::vector<BaselineEdit> update_baselines(const std::vector<Suite>& suites, const Results& run,
                                           const judge::UpdateChoice& choice) {
  auto measured = run;
  std::erase_if(measured.cases, [](const CaseResult& result) { return result.is_missing(); });
  std::vector<BaselineEdit> edits;
  for (const auto& suite : suites) {
    if (suite.cases.empty()) continue;
    const auto path = store::baseline_path(suite.baselines, run.device.key, suite.name);
    store::edit_baseline(path, [&](Results& baseline) {
      return update_file(baseline, measured, suite, choice, path, edits);
    });
  }
  return edits;
}

std::vector<BaselineEdit> prune_baselines(const std::vector<Suite>& suites) {
  const auto ids = claimed_ids(suites);
  std::vector<BaselineEdit> edits;
  for (const auto& suite : suites) {
    for (const auto& path : store::find_baselines(suite.baselines, suite.name)) {
      store::edit_baseline(path, [&](Results& baseline) {
        return 0 < std::erase_if(baseline.cases, [&](const CaseResult& result) {
                 if (ids.contains(result.id) || belongs_elsewhere(result, suite, suites, ids))
                   return false;
                 edits.push_back({display_path(path),
                                  result.id,
                                  Action::dropped,
                                  time_of(result),
                                  {},
                                  baseline.device.key});
                 return true;
               });
      });
    }
  }
  return edits;
}

}  // namespace gpubench::run
