#include "judge/exit_code.hpp"

#include <algorithm>

namespace gpubench::judge {

namespace {

std::vector<Unchecked> unchecked_in(const CaseResult& result, const Policy& policy) {
  std::vector<Unchecked> kinds;
  if (!result.verdict && result.status == Status::skipped && !result.skip_passes)
    kinds.push_back(Unchecked::skipped);
  if (result.verdict && result.verdict->waived.empty()) {
    // The verdicts that leave a case unchecked are those that `--allow` has a word for.
    if (const auto kind = parse_enum<Unchecked>(name_of(result.verdict->result)))
      kinds.push_back(*kind);
    if (std::ranges::count(result.verdict->gates, GateState::unevaluated, &GateResult::state) > 0)
      kinds.push_back(Unchecked::unevaluated);
  }
  std::erase_if(kinds, [&](Unchecked kind) { return contains(policy.allow, kind); });
  return kinds;
}

}  // namespace

std::vector<Unchecked> unchecked_kinds(const Results& run) {
  std::vector<Unchecked> kinds;
  for (const auto& result : run.cases) {
    for (const auto kind : unchecked_in(result, run.policy_of(result))) add_unique(kinds, kind);
  }
  std::ranges::sort(kinds);
  return kinds;
}

bool measured_any(const Results& run) {
  return std::ranges::count(run.cases, Status::ok, &CaseResult::status) > 0;
}

bool is_empty_run(const Results& run) {
  return !measured_any(run) &&
         (!run.selection || (!run.selection->shard && run.selection->only_case.empty() &&
                             !run.selection->only_missing));
}

bool fails_ci(const CaseResult& result, const Results& run) {
  const auto policy = run.policy_of(result);
  return policy.ci && (!unchecked_in(result, policy).empty() ||
                       (result.own_run && result.own_run->measured_nothing));
}

ExitCode exit_code_of(const Results& run) {
  const auto regressed = [](const CaseResult& result) {
    return result.verdict && result.verdict->result == Outcome::regressed &&
           result.verdict->waived.empty();
  };
  if (std::ranges::any_of(run.cases, is_failure, &CaseResult::status))
    return ExitCode::not_measured;
  if (std::ranges::any_of(run.cases, regressed)) return ExitCode::regression;
  const auto fails = [&](const CaseResult& result) { return fails_ci(result, run); };
  return std::ranges::any_of(run.cases, fails) ||
                 (run.policy && run.policy->ci && is_empty_run(run))
             ? ExitCode::not_judged
             : ExitCode::passed;
}

}  // namespace gpubench::judge
