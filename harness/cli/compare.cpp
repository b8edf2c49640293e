#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "judge/judge.hpp"
#include "judge/merge.hpp"
#include "process/interrupt.hpp"
#include "store/result_sets.hpp"

namespace gpubench::cli {
namespace {

/// The old and the new files.
std::pair<Strings, Strings> sides_of(const CompareOptions& options) {
  const auto& [both, old, now] = std::tie(options.results, options.old_files, options.new_files);
  if (both.size() == 2 && old.empty() && now.empty()) return {{both[0]}, {both[1]}};
  if (both.empty() && !old.empty() && !now.empty()) return {old, now};
  throw InputError(
      "compare takes OLD and NEW, or else --old FILE... and --new FILE...; see `gpubench compare "
      "--help`");
}

void apply_filters(const Strings& filters, Results& old, Results& run) {
  for (const auto& filter : filters) {
    const auto matches = [&](const CaseResult& result) { return glob_match(filter, result.id); };
    if (std::ranges::none_of(old.cases, matches) && std::ranges::none_of(run.cases, matches)) {
      throw InputError(fmt::format("--filter '{}' matches no case of either file", filter));
    }
  }
  const Selection selection{filters};
  const auto is_left_out = [&](const CaseResult& result) { return !selection.selects(result.id); };
  std::erase_if(run.cases, is_left_out);
  // The former id of a selected case is needed, unless the old side has that rename too.
  std::map<std::string, std::string> former;
  for (const auto& result : run.cases) former[result.id] = result.was;
  for (const auto& result : old.cases) {
    if (former.contains(result.id) && former[result.id] == result.was) former.erase(result.id);
  }
  std::set<std::string> needed;
  for (const auto& [id, was] : former) needed.insert(was);
  std::erase_if(old.cases, [&](const CaseResult& result) {
    return is_left_out(result) && !needed.contains(result.id);
  });
}

std::vector<judge::NamedRun> read_side(const Strings& paths, const Output& output) {
  auto runs = store::read_runs(paths, store::Copies::dropped);
  for (auto& [file, run] : runs) {
    output.protect(file);
    std::erase_if(run.cases, [](const CaseResult& result) { return result.is_missing(); });
  }
  return runs;
}

}  // namespace

ExitCode compare_command(const CompareOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  const auto threshold_pct = options.threshold_pct();
  const auto [old_paths, new_paths] = sides_of(options);
  auto old_runs = read_side(old_paths, output);
  auto sides = judge::pool_sides(std::move(old_runs), read_side(new_paths, output));
  auto& [old, run] = sides;
  apply_filters(options.filters, old, run);
  if (threshold_pct) {
    for (auto& result : run.cases) {
      result.gates = result.gates.value_or(Gates{});
      result.gates->time_pct = threshold_pct;
      result.gates->by_flag = true;
    }
  }
  run.compared_with = {{join(old_paths, ", "), true}};
  run.engine.reset();
  // The cases are judged anew, so what their own runs let pass has no say.
  for (auto& result : run.cases) {
    if (result.own_run)
      result.own_run = OwnRun{.policy = options.policy(), .other_users = run.was_shared(result)};
  }
  judge::OldCases old_cases;
  old_cases.add(std::move(old));
  // That a baseline was stale says nothing of any other old side.
  for (auto& result : run.cases) {
    const auto* entry = old_cases.find(result);
    if (entry == nullptr || !result.verdict ||
        entry->provenance.commit != result.verdict->baseline_commit)
      result.stale.clear();
  }
  judge::judge_run(run, old_cases);
  output.begin(run, "");
  return output.finish(run);
}

}  // namespace gpubench::cli
