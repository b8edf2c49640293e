#include "commands/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "measure/discovery.hpp"
#include "measure/measurement.hpp"
#include "pairing/guarded_runner.hpp"
#include "pairing/old_tree.hpp"
#include "process/git.hpp"

namespace gpubench::commands {
namespace {

using Trial = Bisection::Trial;

class Bisector {
 public:
  Bisector(const spec::Options& options, spec::Specs specs, const std::string& good,
           const measure::DeviceChoice& choice, measure::Progress& progress)
      : options_(options),
        specs_(std::move(specs)),
        progress_(progress),
        workers_(choice, progress),
        root_(work_tree_of(specs_.suites.at(0).file.parent_path())) {
    if (root_.empty()) throw InputError("bisect needs the specs to be in a git work tree");
    options_.filters.clear();
    options_.paths.clear();
    good_.emplace(process::resolve_commit(root_, good), options_, specs_, workers_.device(),
                  progress_.announcer());
  }

  Bisection run(const std::string& bad_name) {
    auto bad = process::resolve_commit(root_, bad_name);
    if (bad == good_->commit() ||
        !process::git(root_, {"merge-base", "--is-ancestor", good_->commit(), bad}).ok())
      throw InputError("--good must be an earlier commit that --bad descends from");
    Bisection found{slowest_at(bad)};
    Strings limits{"^" + good_->commit()};
    Strings skipped;
    for (;;) {
      const auto open = candidates(bad, limits);
      const auto next = std::ranges::find_if(
          open, [&](const auto& commit) { return commit != bad && !contains(skipped, commit); });
      if (next == open.end()) {
        for (const auto& commit : open) found.suspects.push_back({commit, subject_of(commit)});
        return found;
      }
      progress_.stage(
          fmt::format("{} left; trying {:.12}", count_of(open.size(), "commit"), *next));
      const auto finding = found.trials.emplace_back(attempt(*next, found.slower)).finding;
      if (finding == Trial::Finding::bad) bad = *next;
      if (finding == Trial::Finding::good) limits.push_back("^" + *next);
      if (finding == Trial::Finding::skipped) skipped.push_back(*next);
    }
  }

 private:
  /// The commits that may still be the first bad one, those that halve them best first.
  Strings candidates(const std::string& bad, const Strings& limits) const {
    Strings arguments{"rev-list", "--bisect-all", bad};
    append(arguments, limits);
    const auto listed = process::git(root_, arguments);
    if (!listed.ok()) throw Error("git rev-list failed: " + trim(listed.errors));
    auto commits = split(trim(listed.output), '\n');
    for (auto& line : commits) line = split(line, ' ')[0];
    return commits;
  }

  std::string subject_of(const std::string& commit) const {
    return trim(process::git(root_, {"log", "-1", "--format=%s", commit}).output);
  }

  /// The cases of a commit, with the parts of the programs that today's selection reaches.
  std::vector<Case*> cases_of(pairing::OldTree& tree) {
    const auto wholes = tree.to_discover(specs_.cases(), false);
    tree.add_parts(
        measure::discover(wholes, pairing::GuardedRunner(workers_, progress_).resources(), true)
            .now);
    return tree.specs().cases();
  }

  Results beside_good(const std::vector<Case*>& cases) {
    good_->add_parts(measure::discover(good_->to_discover(cases),
                                       pairing::GuardedRunner(workers_, progress_).resources(),
                                       true)
                         .old);
    auto results = measure::measure_paired(
        cases, good_->specs().cases(), {.commit = good_->commit()},
        {.device = workers_.device(), .compared_with = {{good_->description(), true, true}}},
        pairing::GuardedRunner(workers_, progress_).resources());
    results.cases.resize(cases.size());
    return results;
  }

  CaseResult slowest_at(const std::string& commit) {
    pairing::OldTree tree(commit, options_, specs_, workers_.device(), progress_.announcer());
    auto cases = cases_of(tree);
    std::erase_if(cases, [&](const Case* bench) { return !specs_.selection.selects(bench->id); });
    if (cases.empty()) throw InputError("the bad commit has none of these cases");
    const auto results = beside_good(cases);
    const CaseResult* slowest = nullptr;
    Strings others;
    bool compared = false;
    for (const auto& result : results.cases) {
      if (is_failure(result.status))
        throw Error(fmt::format("at the bad commit, {} {}: {}", result.id, name_of(result.status),
                                result.reason));
      if (!result.verdict) continue;
      compared = compared || result.verdict->change_pct;
      if (others.size() < 5)
        others.push_back(trim(fmt::format("{} is {} {}", result.id, name_of(result.verdict->result),
                                          result.verdict->reason)));
      if (result.verdict->result == Outcome::regressed &&
          (slowest == nullptr || result.verdict->change_pct > slowest->verdict->change_pct))
        slowest = &result;
    }
    if (slowest == nullptr) {
      throw Error(fmt::format("no case {} the good commit to the bad one: {}",
                              compared ? "regressed from" : "could be compared from",
                              others.empty() ? "all are skipped" : join(others, "; ")),
                  compared ? ExitCode::not_judged : ExitCode::not_measured);
    }
    return *slowest;
  }

  Trial attempt(const std::string& commit, const CaseResult& slower) {
    Trial trial{commit, subject_of(commit)};
    try {
      pairing::OldTree tree(commit, options_, specs_, workers_.device(), progress_.announcer());
      auto cases = cases_of(tree);
      std::erase_if(cases, [&](const Case* bench) {
        return bench->id != slower.id && bench->id != slower.was;
      });
      if (cases.empty()) throw InputError("it has no such case");
      // The gates are the bad commit's. Half of the change is the line that noise crosses least.
      auto& bench = *cases[0];
      bench.gates = slower.gates.value();
      bench.gates.overrides.clear();
      bench.counters.explain = false;
      if (slower.verdict->is_past_threshold()) {
        bench.gates = {.time_pct = 100 * (std::sqrt(1 + *slower.verdict->change_pct / 100) - 1)};
        bench.counters.metrics.clear();
      }
      const auto result = beside_good({&bench}).cases.at(0);
      const auto outcome = result.verdict ? result.verdict->result : Outcome::undecided;
      if (result.verdict) trial.change_pct = result.verdict->change_pct;
      if (outcome == Outcome::regressed) trial.finding = Trial::Finding::bad;
      if (outcome == Outcome::same || outcome == Outcome::improved)
        trial.finding = Trial::Finding::good;
      if (trial.finding == Trial::Finding::skipped)
        trial.why = result.verdict ? name_of(outcome) + ": " + result.verdict->reason
                                   : name_of(result.status) + ": " + result.reason;
    } catch (const InputError& error) {
      trial.why = error.what();
    }
    return trial;
  }

  spec::Options options_;
  spec::Specs specs_;
  measure::Progress& progress_;
  measure::Workers workers_;
  fs::path root_;
  std::optional<pairing::OldTree> good_;
};

}  // namespace

Bisection bisect(const spec::Options& options, const std::string& good, const std::string& bad,
                 const measure::DeviceChoice& choice, measure::Progress& progress,
                 const spec::BeforeWork& before_work) {
  auto specs = spec::load(options, nullptr);
  before_work(specs);
  return Bisector(options, std::move(specs), good, choice, progress).run(bad);
}

}  // namespace gpubench::commands
