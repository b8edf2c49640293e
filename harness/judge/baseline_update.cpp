#include "judge/baseline_update.hpp"

#include <algorithm>

#include "judge/merge.hpp"
#include "judge/metric_gates.hpp"
#include "judge/time_verdict.hpp"

namespace gpubench::judge {
namespace {

/// Whether the stored case lacks a gated metric that this one has.
bool fills_a_gap(const CaseResult& result, const Verdict& verdict) {
  return std::ranges::any_of(verdict.gates, [&](const GateResult& gate) {
    return gate.state == GateState::unevaluated && metric_of(result, gate.metric);
  });
}

/// The files that lack a change to their sources, so that a commit does not say what ran.
Strings old_files_of(const CaseResult& result) {
  Strings files;
  for (const auto& product : result.products) {
    if (!product.behind.empty()) append(files, {product.name, product.hash});
  }
  return files;
}

void pool_if_same_code(const CaseResult& earlier, CaseResult& later) {
  if (!earlier.timing || !later.timing || !earlier.environment || !later.environment) return;
  const auto& was = *earlier.timing;
  const auto& timing = *later.timing;
  const bool same_code = !later.environment->commit.empty() &&
                         earlier.environment->commit == later.environment->commit &&
                         !earlier.environment->dirty && !later.environment->dirty &&
                         earlier.params == later.params &&
                         old_files_of(earlier) == old_files_of(later);
  // The same file given twice must not pass for twice the evidence.
  if (!same_code || was.setup.chunk != timing.setup.chunk ||
      !why_incomparable(was, timing).empty() || was.rounds_ns == timing.rounds_ns)
    return;
  pool_rounds(later, {earlier, later});
}

}  // namespace

Outcome outcome_to_store(const Verdict& verdict) {
  if (verdict.no_baseline && verdict.result == Outcome::same) return Outcome::is_new;
  // Unless a gain is stored, its gate would let it all be lost again.
  const bool gained =
      verdict.result == Outcome::same && std::ranges::any_of(verdict.gates, &GateResult::gained);
  return gained ? Outcome::improved : verdict.result;
}

bool should_store(const CaseResult& result, const UpdateChoice& choice) {
  if (result.status != Status::ok || !result.verdict || result.not_timed) return false;
  const auto outcome = outcome_to_store(*result.verdict);
  if (!choice.only.empty()) return contains(choice.only, outcome);
  // An accepted slowdown must be stored with its override, or the allowance would never end.
  return choice.all || !result.verdict->accepted.empty() || outcome != Outcome::same ||
         fills_a_gap(result, *result.verdict);
}

CaseResult as_stored(CaseResult result, const Results& run) {
  result.environment = run.provenance_of(result);
  result.verdict.reset();
  result.own_run.reset();
  result.diagnosis.reset();
  result.suspect.reset();
  // A line number would change with every edit above it.
  if (result.location) result.location->line = 0;
  result.stale.clear();
  result.counter_problems.clear();
  if (result.timing) result.timing->confirm_from = 0;
  return result;
}

void merge_run(Results& into, Results later) {
  std::map<std::string, std::size_t> places;
  for (const auto& result : into.cases) places.emplace(result.id, places.size());
  for (auto& result : later.cases) {
    result.environment = later.provenance_of(result);
    result.own_run = OwnRun{.other_users = later.was_shared(result)};
    const auto place = places.find(result.id);
    if (place == places.end()) {
      into.cases.push_back(std::move(result));
    } else if (result.not_timed && result.fingerprint == into.cases[place->second].fingerprint) {
      into.cases[place->second].gates = result.gates;
    } else if (result.status != Status::skipped) {
      pool_if_same_code(into.cases[place->second], result);
      into.cases[place->second] = std::move(result);
    }
  }
}

}  // namespace gpubench::judge
