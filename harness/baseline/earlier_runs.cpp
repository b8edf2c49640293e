#include "baseline/earlier_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "baseline/baselines.hpp"
#include "judge/accepts.hpp"
#include "judge/baseline_update.hpp"
#include "judge/merge.hpp"
#include "store/result_sets.hpp"
#include "workload/workload.hpp"

namespace gpubench::baseline {
namespace {

/// A run for each model of GPU in a file. Of two cards of one model, the first counts.
std::vector<Results> by_model(const Results& imported) {
  std::map<std::string, Results> runs;
  for (auto result : imported.cases) {
    const auto& key = imported.device_key_of(result);
    const auto card = imported.provenance_of(result).card;
    const auto [entry, added] = runs.try_emplace(key);
    auto& run = entry->second;
    if (added)
      run = {.device = {imported.device.kind,
                        key == imported.device.key ? imported.device.name : key, key, card},
             .environment = imported.environment,
             .imported = imported.imported};
    result.environment.reset();
    if (card == run.device.uuid) run.cases.push_back(std::move(result));
  }
  std::vector<Results> all;
  for (auto& [key, run] : runs) all.push_back(std::move(run));
  return all;
}

Results adopted(const std::string& file, const Results& imported, const std::vector<Case*>& benches,
                const DeviceOfImport& device_of) {
  Results run{
      .device = device_of(imported.device.kind == DeviceKind::cuda ? std::optional(imported.device)
                                                                   : std::nullopt),
      .environment = imported.environment,
      .imported = imported.imported};
  const Case* owner = nullptr;
  for (const auto* bench : benches) {
    auto cases = bench->undiscovered ? bench->workload->adopt(imported, run.device)
                                     : std::vector<CaseResult>{};
    if (cases.empty()) continue;
    if (owner != nullptr)
      throw InputError(fmt::format(
          "--from: both {0} and {1} run the program of {2}; choose one, as with --filter '{0}/*'",
          owner->id, bench->id, file));
    owner = bench;
    for (auto& result : cases) result.id.insert(0, bench->id + "/");
    run.cases = std::move(cases);
  }
  if (owner == nullptr)
    throw InputError(fmt::format(
        "--from: {} is from {}, and cannot be a baseline unless a bench runs its program{} with "
        "'nvbench' or 'gbench'",
        file, imported.imported,
        run.environment && !run.environment->program.empty() ? " " + run.environment->program
                                                             : ""));
  return run;
}

/// Each file of another tool is one more round of its cases.
void add_rounds(Results& into, Results later) {
  std::map<std::string, const CaseResult*> earlier;
  for (const auto& result : into.cases) earlier[result.id] = &result;
  for (auto& result : later.cases) {
    const auto* same = earlier[result.id];
    if (same != nullptr && same->timing && same->timing->imported && result.timing)
      judge::pool_rounds(result, {*same, result});
  }
  judge::merge_run(into, std::move(later));
}

/// Runs of one commit that lack a `was` and have both of its ids measured some other bench under
/// the new one.
void give_present_renames(std::vector<Results>& runs,
                          const std::map<std::string, const Case*>& benches) {
  const auto key_of = [](const Results& run, const std::string& id) {
    return std::tuple(run.device.key, run.environment ? run.environment->commit : "", id);
  };
  std::set<std::tuple<std::string, std::string, std::string>> measured;
  for (const auto& run : runs) {
    for (const auto& result : run.cases) {
      if (result.status != Status::skipped && run.imported.empty())
        measured.insert(key_of(run, result.id));
    }
  }
  for (auto& run : runs) {
    for (auto& result : run.cases) {
      const auto bench = benches.find(result.id);
      if (bench == benches.end() || result.status == Status::skipped) continue;
      const auto& was = bench->second->was;
      if (was != result.was && was != result.id && measured.contains(key_of(run, was)))
        throw InputError(fmt::format(
            "--from: the results are from before {} was renamed to {}, and have "
            "another case of that id; run the specs again, or leave it out with --filter",
            was, result.id));
      result.was = was;
    }
  }
}

}  // namespace

std::vector<Results> read_earlier_runs(const Strings& files, spec::Specs specs,
                                       const DeviceOfImport& device_of) {
  std::vector<Results> runs;
  for (auto& [file, results] : store::read_runs(files, store::Copies::dropped)) {
    if (results.engine)
      throw InputError("--from: " + file + " is a profile, which cannot be a baseline");
    if (results.imported.empty()) {
      runs.push_back(std::move(results));
      continue;
    }
    for (const auto& run : by_model(results))
      runs.push_back(adopted(file, run, specs.cases(), device_of));
  }
  return runs;
}

Discovered measured_parts(const spec::Specs& specs, const std::vector<Results>& runs) {
  std::set<std::string> ids;
  for (const auto& run : runs) {
    for (const auto& result : run.cases) ids.insert(result.id);
  }
  auto found = spec::parts_named(specs, ids);
  for (auto& [whole, parts] : found) {
    if (ids.contains(whole)) parts.emplace_back();
  }
  return found;
}

std::vector<Results> runs_to_store(std::vector<Results> runs, const spec::Specs& specs) {
  std::map<std::string, const Case*> benches;
  for (const auto& suite : specs.suites) {
    for (const auto& bench : suite.cases) benches[bench.id] = &bench;
  }
  give_present_renames(runs, benches);
  std::vector<Results> merged;
  for (auto& results : runs) {
    std::erase_if(results.cases, [&](const CaseResult& result) {
      return !benches.contains(result.id) || result.is_missing();
    });
    // Another tool's file has no overrides, and an `accept` ends only once a baseline has it.
    for (auto& result : results.cases) {
      if (results.imported.empty()) continue;
      const auto& bench = *benches.at(result.id);
      result.gates.emplace(bench.gates).overrides = judge::overrides_on(results.device.key, bench);
    }
    if (results.cases.empty()) continue;
    auto run = std::ranges::find(merged, results.device.key,
                                 [](const Results& each) { return each.device.key; });
    if (run == merged.end()) run = merged.insert(run, Results{.device = results.device});
    (results.imported.empty() ? judge::merge_run : add_rounds)(*run, std::move(results));
  }
  if (merged.empty())
    throw InputError("--from: the results hold none of the cases that the specs name");
  for (const auto& run : merged) check_baselines_writable(specs.suites, run.device);
  return merged;
}

}  // namespace gpubench::baseline
