#include "baseline/baselines.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "baseline/renames.hpp"
#include "baseline/stored_cases.hpp"
#include "baseline/submodules.hpp"
#include "judge/accepts.hpp"
#include "judge/differences.hpp"
#include "judge/untimed.hpp"
#include "process/git.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "util/error.hpp"

namespace gpubench::baseline {
namespace {

using Action = BaselineEdit::Action;

std::optional<double> time_of(const CaseResult& result) {
  return result.timing ? std::optional(result.timing->time_ns) : std::nullopt;
}

/// The cases that `requires` keeps from a device. None are if its baseline says too little of it.
std::set<std::string> excluded_on(const DeviceInfo& device, const spec::Options& options) {
  std::set<std::string> ids;
  if (device.sm_count == 0) return ids;
  try {
    auto specs = spec::load(options, &device);
    for (const auto* bench : specs.cases()) {
      if (bench->skip_passes) ids.insert(bench->id);
    }
  } catch (const SpecFaults&) {
    // Specs that cannot run on a device say nothing of what it no longer needs.
    return {};
  }
  return ids;
}

/// Whether a stored case has a current one's id only because two specs have one file name.
bool is_a_namesakes(const CaseResult& stored, const spec::Specs& specs) {
  return std::ranges::any_of(specs.suites, [&](const Suite& suite) {
    return suite.name == suite_of(stored.id) && suite.name == suite.file.stem() &&
           fs::path(other_owner(stored, suite)).stem() == suite.name &&
           std::ranges::count(suite.cases, stored.id, &Case::id) > 0;
  });
}

/// The hashes of the old files that a baseline keeps on purpose.
std::set<std::string> kept_products(const Results& baseline) {
  std::set<std::string> hashes;
  for (const auto& result : baseline.cases) {
    for (const auto& product : result.products) hashes.insert(product.hash);
  }
  return hashes;
}

/// Puts a judged case into a baseline if it is chosen, and says what became of it.
BaselineEdit store_case(const CaseResult& result, const Results& run,
                        const judge::UpdateChoice& choice, const std::set<std::string>& kept,
                        std::map<std::string, CaseResult>& stored) {
  const auto old = stored.find(result.id);
  BaselineEdit edit{.id = result.id,
                    .old_ns = old != stored.end() ? time_of(old->second) : std::nullopt,
                    .new_ns = time_of(result)};
  if (!result.verdict || result.is_missing()) {
    edit.action = is_failure(result.status) ? Action::refused : Action::skipped;
    edit.why =
        is_failure(result.status) ? name_of(result.status) + ": " + result.reason : result.reason;
    return edit;
  }
  if (result.not_timed) {
    edit.why = "it was not timed";
    if (old == stored.end()) {
      edit.action = Action::skipped;
    } else if (choice.only.empty() && result.verdict->code_unchanged &&
               judge::open_accept(result, &old->second)) {
      // The stored time is that of this code, and so ends the allowance as a new one would.
      auto& gates = old->second.gates;
      (gates ? *gates : gates.emplace()).overrides = result.gates.value().overrides;
      edit.action = Action::replaced;
      edit.why = "only its accept, as it was not timed";
    }
    return edit;
  }
  if (!result.timing->disturbance.empty() && (!result.gates || result.gates->rest_on_time())) {
    edit.action = Action::refused;
    edit.why = result.timing->disturbance;
    return edit;
  }
  // Once stored, old code would pass for a release that is kept on purpose.
  if (old != stored.end() && !choice.all) edit.why = judge::old_code_used(old->second, result);
  if (!edit.why.empty()) {
    edit.action = Action::refused;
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
  // A stored hash excuses its file from every later change, which takes the user's word.
  for (auto& product : replacement.products) {
    if (!choice.all && !kept.contains(product.hash)) product.hash.clear();
  }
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
  // The file may have been copied from another device's folder, and its cases stay that device's.
  for (auto& result : baseline.cases) {
    if (baseline.device.key == run.device.key) break;
    result.environment = baseline.provenance_of(result);
    result.environment->device = baseline.device_key_of(result);
  }
  judge::OldCases old;
  old.add(baseline);
  old.note_renames(suite);
  const auto measured = run.cases.size();
  judge::judge_run(run, old);
  run.cases.resize(measured);
  judge::add_later_accepts(run, suite, old);
  const auto location = stored_location(suite);
  const auto kept = kept_products(baseline);
  std::map<std::string, CaseResult> stored;
  for (auto& result : baseline.cases) stored[result.id] = std::move(result);
  bool changed = false;
  for (const auto& result : run.cases) {
    const auto earlier = stored.find(result.id);
    if (const auto owner =
            earlier == stored.end() || choice.all ? "" : other_owner(earlier->second, suite);
        !owner.empty()) {
      edits.push_back({.path = display_path(path),
                       .id = result.id,
                       .action = Action::refused,
                       .why = "this id is stored for " + owner +
                              "; give one of the specs another [suite] name, or pass --all"});
      continue;
    }
    auto& edit = edits.emplace_back(store_case(result, run, choice, kept, stored));
    edit.path = display_path(path);
    changed = changed || edit.action == Action::added || edit.action == Action::replaced;
    // A spec that has moved takes its stored cases along.
    if (const auto entry = stored.find(result.id); entry != stored.end()) {
      auto& place =
          entry->second.location ? *entry->second.location : entry->second.location.emplace();
      changed = changed || (!place.file.empty() && place.file != location.file) ||
                (!place.from_baselines.empty() && place.from_baselines != location.from_baselines);
      place = {location.file, 0, location.from_baselines, place.unknown};
      changed = std::exchange(entry->second.was, result.was) != result.was || changed;
    }
  }
  baseline.cases.clear();
  for (auto& [id, result] : stored) baseline.cases.push_back(std::move(result));
  // Another tool's file says little of its device.
  Results header{.device = run.device.sm_count == 0 && baseline.device.sm_count > 0 &&
                                   baseline.device.key == run.device.key
                               ? baseline.device
                               : run.device};
  store::keep_unknown_fields(Results{.device = baseline.device}, header);
  baseline.device = header.device;
  baseline.device.uuid.clear();
  return changed;
}

/// One line for each case: a move stands for a case that was only kept, and gives way to a new
/// entry.
std::vector<BaselineEdit> with_moves(std::vector<BaselineEdit> edits,
                                     const std::vector<BaselineEdit>& moves) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < edits.size(); ++i) places[edits[i].id] = i;
  for (const auto& move : moves) {
    const auto own = places.find(move.id);
    auto* edit = own == places.end() ? nullptr : &edits[own->second];
    if (edit != nullptr && edit->action == Action::kept) {
      edit->action = move.action;
      edit->why = move.why;
    } else if (edit == nullptr || edit->action != Action::replaced) {
      edits.push_back(move);
    }
  }
  return edits;
}

}  // namespace

judge::OldCases read_baselines(const spec::Specs& specs, const spec::Options& options,
                               Results& run) {
  judge::OldCases old;
  const StoredCases stored(specs, options.baselines, run.device.key);
  std::set<fs::path> in_use;
  for (const auto& suite : specs.suites) {
    if (std::ranges::any_of(suite.cases,
                            [](const Case& bench) { return bench.skip_reason.empty(); }))
      in_use.insert(store::baseline_path(suite.baselines, run.device.key, suite.name));
  }
  for (const auto& file : stored.files()) {
    auto baseline = store::read_baseline(file.path);
    if (baseline) {
      std::erase_if(baseline->cases, [&](const CaseResult& result) {
        return (!file.of_a_suite && stored.claims(result.id, file.device_key())) ||
               !stored.answers_for(result, file) || is_a_namesakes(result, specs);
      });
      append(baseline->cases, absent_suites(*baseline, file.root, specs));
    }
    if (in_use.contains(file.path) || (baseline && !baseline->cases.empty()))
      run.compared_with.push_back({display_path(file.path), baseline.has_value(), false,
                                   baseline && process::is_edited(file.path)});
    if (baseline) old.add(std::move(*baseline));
  }
  for (const auto& suite : specs.suites) {
    Results renamed{.device = run.device, .cases = from_other_suites(suite, run.device.key)};
    std::set<std::string> former_suites;
    for (const auto& result : renamed.cases) former_suites.insert(suite_of(result.id));
    for (const auto& name : former_suites) {
      const auto former = store::baseline_path(suite.baselines, run.device.key, name);
      if (std::ranges::count(run.compared_with, display_path(former), &OldSide::source) == 0)
        run.compared_with.push_back({display_path(former), true});
    }
    old.add(std::move(renamed));
    old.note_renames(suite);
  }
  return old;
}

Strings gone_cases(const spec::Specs& specs, const spec::Options& options) {
  const StoredCases stored(specs, options.baselines, "");
  std::set<std::string> ids;
  for (const auto& file : stored.files()) {
    for (const auto& result : store::read_results(file.path).cases) {
      if (!stored.claims(result.id, file.device_key()) && specs.selection.expects(result.id) &&
          stored.answers_for(result, file))
        ids.insert(result.id);
    }
  }
  return {ids.begin(), ids.end()};
}

Discovered stored_parts(const spec::Specs& specs) {
  std::set<std::string> ids;
  for (const auto& suite : specs.suites) {
    if (std::ranges::none_of(suite.cases, &Case::undiscovered)) continue;
    for (const auto& file : store::find_baselines(suite.baselines, suite.name)) {
      for (const auto& result : store::read_results(file).cases) ids.insert(result.id);
    }
  }
  return spec::parts_named(specs, ids);
}

void check_baselines_writable(const std::vector<Suite>& suites, const DeviceInfo& device) {
  for (const auto& suite : suites) {
    if (suite.cases.empty()) continue;
    const auto file = store::baseline_path(suite.baselines, device.key, suite.name);
    ensure_writable(file);
    const bool may_differ = fs::exists(file) && device.kind != DeviceKind::host;
    if (const auto other =
            may_differ ? judge::other_hardware(store::read_results(file).device, device) : "";
        !other.empty())
      throw InputError(
          fmt::format("{} is from other hardware: {}. Give each its own folder with --baselines, "
                      "or delete that file",
                      display_path(file), other));
  }
}

std::vector<BaselineEdit> update_baselines(const spec::Specs& specs, const spec::Options& options,
                                           const Results& run, const judge::UpdateChoice& choice) {
  const auto& suites = specs.suites;
  std::map<std::string, const CaseResult*> measured;
  for (const auto& result : run.cases) {
    if (!result.is_missing() || result.skip_passes) measured[result.id] = &result;
  }
  // Each suite is judged apart, at the error rate of the whole run.
  Results header{.device = run.device,
                 .environment = run.environment,
                 .selection = run.selection.value_or(Selection{}),
                 .other_users = run.other_users};
  header.selection->family = std::max(header.selection->family, std::ssize(measured));
  const auto moves = store_renames(specs, options, run.device.key);
  std::vector<BaselineEdit> edits;
  for (const auto& suite : suites) {
    if (suite.cases.empty()) continue;
    auto part = header;
    for (const auto& bench : suite.cases) {
      if (measured.contains(bench.id)) part.cases.push_back(*measured[bench.id]);
    }
    const auto path = store::baseline_path(suite.baselines, run.device.key, suite.name);
    store::edit_baseline(path, [&](Results& baseline) {
      const bool noted = note_submodule_specs(baseline, suite, suites);
      return update_file(baseline, part, suite, choice, path, edits) || noted;
    });
  }
  return with_moves(std::move(edits), moves);
}

std::vector<BaselineEdit> prune_baselines(const spec::Options& options, const Discovered& parts,
                                          const std::string& device_key) {
  const auto specs = spec::load(options, nullptr);
  const StoredCases stored(specs, options.baselines, "");
  const auto is_unnamed = [&](const std::string& id) {
    return std::ranges::any_of(parts, [&](const auto& bench) {
      return is_within(id, bench.first) &&
             std::ranges::none_of(bench.second, [&](const Part& part) {
               return id == bench.first + "/" + part.name;
             });
    });
  };
  std::map<std::string, std::set<std::string>> excluded;
  std::vector<BaselineEdit> edits;
  for (const auto& file : stored.files()) {
    store::edit_baseline(file.path, [&](Results& baseline) {
      const auto& device = baseline.device;
      if (!excluded.contains(device.key)) excluded[device.key] = excluded_on(device, options);
      const auto is_excluded = [&](const auto& id) { return excluded[device.key].contains(id); };
      const auto does_not_run = [&](const std::string& id) {
        return std::ranges::any_of(stored.ids_over(id), is_excluded) ||
               (device.key == device_key && is_unnamed(id));
      };
      const auto before = edits.size();
      const auto note_drop = [&](const CaseResult& result) {
        edits.push_back(
            {display_path(file.path), result.id, Action::dropped, time_of(result), {}, device.key});
      };
      std::erase_if(baseline.cases, [&](const CaseResult& result) {
        const auto heirs = stored.heirs_of(result.id, file.device_key());
        const bool gone = heirs.empty() ? stored.answers_for(result, file)
                                        : std::ranges::all_of(heirs, does_not_run);
        if (gone) note_drop(result);
        return gone;
      });
      for (const auto& id : drop_removed_suites(baseline, file.root, specs)) note_drop({.id = id});
      return edits.size() > before;
    });
  }
  return edits;
}

}  // namespace gpubench::baseline
