#include "commands/session.hpp"

#include <ctime>

#include "baseline/baselines.hpp"
#include "baseline/shards.hpp"
#include "judge/differences.hpp"
#include "judge/judge.hpp"
#include "measure/discovery.hpp"
#include "measure/measurement.hpp"
#include "pairing/guarded_runner.hpp"
#include "profiling/suspect_lines.hpp"
#include "util/error.hpp"

namespace gpubench::commands {
namespace {

spec::Specs load_selected(const spec::Options& options, const DeviceInfo* device) {
  auto specs = spec::load(options, device);
  if (!options.only_case.empty() && specs.cases().empty() &&
      baseline::gone_cases(specs, options).empty())
    throw InputError(fmt::format("--case: no case has the id '{}'; `gpubench list` shows the ids",
                                 options.only_case));
  return specs;
}

/// Takes in how a case that regressed fared beside its baseline's own commit.
void note_pairing(const CaseResult& paired, const std::string& commit, CaseResult& result) {
  const auto outcome = paired.verdict ? paired.verdict->result : Outcome::undecided;
  if (outcome == Outcome::same || outcome == Outcome::improved) {
    result.stale = "the baseline's own commit " + short_commit(commit) +
                   " is as slow with the current card, driver and compiler";
  } else {
    result.notes.push_back(
        "paired with the baseline's commit on this card, driver and compiler, it is " +
        name_of(outcome));
  }
}

}  // namespace

// The specs are read twice: first with no device, so that their faults come before anything runs.
Session::Session(const spec::Options& options, const measure::DeviceChoice& choice,
                 const measure::Aim& aim, const pairing::OtherSide& against,
                 measure::Progress& progress, const spec::BeforeWork& before_work)
    : options_(options),
      aim_(aim),
      progress_(progress),
      specs_(load_selected(options, nullptr)),
      workers_(choice, progress) {
  for (const auto& note : specs_.notes) progress.note(note);
  header_.device = workers_.device();
  specs_ = spec::load(options, &header_.device);
  header_.environment =
      measure::provenance_of(header_.device, specs_.suites.front().file.parent_path());
  before_work(specs_);
  if (against) open_other_side(against);
  discover();
  const auto purpose = aim.purpose;
  if (purpose == judge::Purpose::ranking) keep_variants();
  // An update changes the costs, which would change the split for the next shard.
  if (options.shard)
    baseline::keep_shard(specs_, *options.shard, purpose == judge::Purpose::verdict);
  if (specs_.selection.family > 0 || options.only_missing || !options.filters.empty() ||
      !specs_.selection.set_axes.empty())
    header_.selection = specs_.selection;
  if (against_) {
    header_.compared_with = {{against_->description(), true, true}};
  } else if (purpose == judge::Purpose::verdict || purpose == judge::Purpose::baseline) {
    old_ = baseline::read_baselines(specs_, options, header_);
  }
}

void Session::open_other_side(const pairing::OtherSide& against) {
  spec::Options theirs{.no_counters = options_.no_counters,
                       .isolate = options_.isolate,
                       .kinds = options_.kinds,
                       .build = options_.build};
  one_tree_ = against.tree.empty();
  for (const auto& set : one_tree_ ? options_.sets : Strings{}) {
    const auto replaces = [&](const std::string& other) {
      return trim(split(other, '=')[0]) == trim(split(set, '=')[0]);
    };
    if (std::ranges::none_of(against.sets, replaces)) theirs.sets.push_back(set);
  }
  append(theirs.sets, against.sets);
  const bool sides_differ = !options_.sets.empty() || !against.sets.empty();
  against_.emplace(against.tree, theirs, specs_, header_.device, progress_.announcer(),
                   sides_differ);
  const auto& now = header_.environment.value();
  if (!one_tree_ && !fs::is_directory(against.tree) && !sides_differ && !now.dirty &&
      now.commit == against_->commit())
    progress_.note(
        fmt::format("{} is the current commit, so it is compared with itself; after a merge, use "
                    "--against HEAD^",
                    against.tree));
  for (const auto& axis : against_->specs().selection.set_axes) {
    const auto name = split(axis, '/').back();
    if (std::ranges::any_of(against.sets,
                            [&](const auto& set) { return trim(split(set, '=')[0]) == name; }))
      throw InputError("--against-set takes a param, and '" + name + "' is an axis of " +
                       bench_of(axis) + ", which is part of its ids");
  }
}

void Session::discover() {
  auto cases = specs_.cases();
  if (against_) append(cases, against_->to_discover(cases));
  auto found = measure::discover(
      cases, pairing::GuardedRunner(workers_, progress_, one_tree_).resources(), true);
  if (against_) against_->add_parts(std::move(found.old));
  if (found.now.empty()) return;
  options_.discovered = std::move(found.now);
  specs_ = load_selected(options_, &header_.device);
}

void Session::keep_variants() {
  const auto& axes = aim_.rank_by.axes;
  // A program that failed has named no case, and so no axis.
  const auto has_failed = [&](const Case& bench) { return options_.discovered.contains(bench.id); };
  Strings ids;
  bool are_all_known = true;
  for (const auto* bench : specs_.cases()) {
    ids.push_back(bench->id);
    are_all_known = are_all_known && !has_failed(*bench);
  }
  if (are_all_known) judge::require_axes(ids, axes);
  std::size_t left_out = 0;
  for (auto& suite : specs_.suites) {
    left_out += std::erase_if(suite.cases, [&](const Case& bench) {
      return take_axes(bench.id, axes).second.empty() && !has_failed(bench);
    });
    for (auto& bench : suite.cases) {
      bench.fails_alone = true;
      bench.gates = {};
    }
  }
  if (left_out > 0)
    progress_.note(fmt::format("leaving out {} with no such axis", count_of(left_out, "case")));
}

measure::Resources Session::with_lines(measure::Resources resources, const measure::Aim& aim) {
  if (aim.find_lines)
    resources.read_lines = profiling::line_reader(specs_.suites.front().root, workers_, progress_);
  return resources;
}

Results Session::measure() {
  if (options_.only_missing) {
    auto results = header_;
    Results old{.device = header_.device};
    const Counterparts counterparts(specs_.cases(), against_.value().specs().cases());
    for (const auto& [id, bench] : counterparts.missing) old.cases.push_back({.id = id});
    judge::judge_run(results, judge::OldCases::paired(std::move(old)));
    return results;
  }
  if (against_) return pair_with(*against_, specs_.cases(), aim_);
  auto results = measure::measure_against(
      specs_.cases(), old_, header_, aim_,
      with_lines(pairing::GuardedRunner(workers_, progress_).resources(), aim_));
  const auto measured = results;
  try {
    if (aim_.purpose == judge::Purpose::verdict || looks_for_stale_) find_stale(results);
  } catch (const process::Interrupted&) {
    throw measure::InterruptedRun{{}, measured};
  }
  return results;
}

Results Session::pair_with(pairing::OldTree& tree, const std::vector<Case*>& cases,
                           const measure::Aim& aim) {
  auto old_side = header_.environment.value();
  old_side.commit = tree.commit();
  tree.add_parts(measure::discover(tree.to_discover(cases),
                                   pairing::GuardedRunner(workers_, progress_).resources(), true)
                     .old);
  return measure::measure_paired(
      cases, tree.specs().cases(), old_side, header_,
      with_lines(pairing::GuardedRunner(workers_, progress_, one_tree_).resources(), aim), aim);
}

void Session::find_stale(Results& results) {
  const auto cases = specs_.cases();
  results.cases.resize(cases.size());
  std::map<std::string, std::vector<std::size_t>> suspects;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    auto& result = results.cases[i];
    const auto* old = old_.find(result);
    if (old == nullptr || !result.verdict || result.verdict->result != Outcome::regressed ||
        !result.verdict->is_past_threshold()) {
      continue;
    }
    const auto today = results.provenance_of(result);
    if (!judge::tools_differ(old->result, old->provenance, result, today) &&
        !judge::card_may_explain(*result.verdict, old->provenance, today)) {
      continue;
    }
    if (old->provenance.commit.empty() || old->provenance.dirty) {
      result.notes.emplace_back(
          "the new card, driver or compiler may be the cause, but the baseline is of no clean "
          "commit to try it on");
    } else {
      suspects[old->provenance.commit].push_back(i);
    }
  }

  for (const auto& [commit, members] : suspects) {
    progress_.stage("the card, driver or compiler changed, so pairing with " +
                    short_commit(commit));
    std::vector<Case*> slower;
    for (const auto index : members) slower.push_back(cases[index]);
    try {
      pairing::OldTree tree(commit,
                            {.no_counters = options_.no_counters,
                             .isolate = options_.isolate,
                             .kinds = options_.kinds,
                             .build = options_.build},
                            specs_, header_.device, progress_.announcer());
      const auto paired = pair_with(tree, slower, {});
      for (std::size_t i = 0; i < members.size(); ++i)
        note_pairing(paired.cases[i], commit, results.cases[members[i]]);
    } catch (const InputError& error) {
      for (const auto index : members)
        results.cases[index].notes.push_back(
            std::string("the baseline's commit could not be tried: ") + error.what());
    }
  }
  judge::judge_run(results, old_);
}

}  // namespace gpubench::commands
