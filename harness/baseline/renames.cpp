#include "baseline/renames.hpp"

#include <algorithm>

#include "judge/judge.hpp"
#include "store/baseline_store.hpp"
#include "util/error.hpp"

namespace gpubench::baseline {
namespace {

Results baseline_of(const Suite& suite, const std::string& name, const std::string& device_key) {
  return store::read_baseline(store::baseline_path(suite.baselines, device_key, name))
      .value_or(Results{});
}

/// Whether the entry under a renamed case's id is that case's, and not an earlier namesake's.
bool is_own(const CaseResult& stored, const Case& bench) {
  return stored.was == bench.was ||
         (!bench.was_is_free && !judge::is_from_before_rename(stored, bench.was));
}

}  // namespace

std::string other_owner(const CaseResult& stored, const Suite& suite) {
  if (!stored.location) return {};
  const auto& [file, line, from_baselines, unknown] = *stored.location;
  const auto spec =
      from_baselines.empty() ? suite.root / file : resolved(suite.baselines) / from_baselines;
  const auto name = split(stored.id, '/').at(1);
  return !is_same_file(spec, suite.file) && fs::is_regular_file(spec) &&
                 mentions(replace_all(read_if_present(spec), "'", "\""), '"' + name + '"')
             ? display_path(spec.lexically_normal())
             : "";
}

std::vector<CaseResult> from_other_suites(const Suite& suite, const std::string& device_key) {
  std::map<std::string, std::set<std::string>> wanted;
  for (const auto& bench : suite.cases) {
    if (!bench.was.empty() && suite_of(bench.was) != suite.name)
      wanted[suite_of(bench.was)].insert(bench.was);
  }
  if (wanted.empty()) return {};
  for (const auto& own : baseline_of(suite, suite.name, device_key).cases) {
    if (const auto ids = wanted.find(suite_of(own.was)); ids != wanted.end())
      ids->second.erase(own.was);
  }
  std::vector<CaseResult> found;
  for (const auto& [name, ids] : wanted) {
    const auto baseline = baseline_of(suite, name, device_key);
    for (auto result : baseline.cases) {
      result.environment = baseline.provenance_of(result);
      if (ids.contains(result.id)) found.push_back(std::move(result));
    }
  }
  return found;
}

std::set<std::string> carry_over(Results& baseline, const Suite& suite, const Results& run,
                                 const std::vector<CaseResult>& former) {
  std::map<std::string, CaseResult> others;
  for (const auto& result : former) others[result.id] = result;
  std::map<std::string, std::size_t> places;
  for (const auto& result : baseline.cases) places.emplace(result.id, places.size());
  const auto stored_ids = places;
  std::set<std::string> moved;
  // One bench may take the name that another gives up, so all are taken out before any is put in.
  std::map<std::string, std::size_t> new_places;
  for (const auto& bench : suite.cases) {
    const auto own = stored_ids.find(bench.id);
    if (bench.was.empty() ||
        (own != stored_ids.end() && is_own(baseline.cases[own->second], bench)))
      continue;
    if (const auto other = others.find(bench.was); other != others.end()) {
      places[bench.was] = baseline.cases.size();
      baseline.cases.push_back(other->second);
    }
    if (const auto entry = places.extract(bench.was)) {
      new_places[bench.id] = entry.mapped();
      baseline.cases[entry.mapped()].was = bench.was;
    }
  }
  const auto selection = run.selection.value_or(Selection{});
  for (const auto& [id, place] : new_places) {
    if (places.contains(id) && (!selection.filters.empty() || selection.shard))
      throw InputError(id +
                       " takes over a stored name, whose entry another bench may need; update the "
                       "whole spec, with no --filter or --shard");
    if (places.contains(id)) baseline.cases[places[id]].id.clear();
    baseline.cases[place].id = id;
    moved.insert(id);
  }
  std::erase_if(baseline.cases, [](const CaseResult& result) { return result.id.empty(); });
  return moved;
}

std::vector<BaselineEdit> drop_moved(const Suite& suite, const std::string& device_key,
                                     const std::vector<CaseResult>& former) {
  if (former.empty()) return {};
  std::set<std::string> taken;
  for (const auto& result : baseline_of(suite, suite.name, device_key).cases)
    taken.insert(result.was);
  std::map<std::string, std::set<std::string>> moved;
  for (const auto& result : former) {
    if (taken.contains(result.id)) moved[suite_of(result.id)].insert(result.id);
  }
  std::vector<BaselineEdit> edits;
  for (const auto& each : moved) {
    const auto path = store::baseline_path(suite.baselines, device_key, each.first);
    store::edit_baseline(path, [&](Results& baseline) {
      return 0 < std::erase_if(baseline.cases, [&](const CaseResult& result) {
               if (!each.second.contains(result.id) || !result.location ||
                   !other_owner(result, suite).empty())
                 return false;
               edits.push_back({.path = display_path(path),
                                .id = result.id,
                                .action = BaselineEdit::Action::dropped,
                                .why = "moved to " + suite.name});
               return true;
             });
    });
  }
  return edits;
}

void check_renames_are_kept(const spec::Specs& specs, const std::string& device_key) {
  if (specs.selection.filters.empty() || specs.renames.empty()) return;
  std::set<std::string> selected;
  for (const auto& suite : specs.suites) {
    for (const auto& bench : suite.cases) selected.insert(bench_of(bench.id));
  }
  const auto is_stored = [&](const std::string& bench, const auto& counts) {
    return std::ranges::any_of(specs.suites, [&](const Suite& suite) {
      return suite.name == suite_of(bench) &&
             std::ranges::any_of(baseline_of(suite, suite.name, device_key).cases,
                                 [&](const CaseResult& result) {
                                   return is_within(result.id, bench) && counts(result);
                                 });
    });
  };
  for (const auto& rename : specs.renames) {
    const auto& was = rename.first;
    const auto& now = rename.second;
    const auto has_the_rename = [&](const CaseResult& result) {
      return !judge::is_from_before_rename(result, moved_to(was, result.id));
    };
    if (selected.contains(was) && !selected.contains(now) &&
        is_stored(was, [](const CaseResult&) { return true; }) && !is_stored(now, has_the_rename))
      throw InputError(fmt::format(
          "what is stored as {} belongs to {} now, and would be lost; update the whole spec of "
          "each, with no --filter",
          was, now));
  }
}

}  // namespace gpubench::baseline
