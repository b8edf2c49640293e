#include "judge/exit_code.hpp"

#include <algorithm>

namespace gpubench::judge {

std::vector<Unchecked> unchecked_kinds(const Results& run) {
  std::vector<Unchecked> kinds;
  for (const auto& result : run.cases) {
    if (!result.verdict) {
      if (result.status == Status::skipped && !result.skip_passes)
        add_unique(kinds, Unchecked::skipped);
      continue;
    }
    if (!result.verdict->waived.empty()) continue;
    // The verdicts that leave a case unchecked are those that `--allow` has a word for.
    if (const auto kind = parse_enum<Unchecked>(name_of(result.verdict->result)))
      add_unique(kinds, *kind);
    if (std::ranges::count(result.verdict->gates, GateState::unevaluated, &GateResult::state) > 0) {
      add_unique(kinds, Unchecked::unevaluated);
    }
  }
  std::erase_if(kinds,
                [&](Unchecked kind) { return run.policy && contains(run.policy->allow, kind); });
  std::ranges::sort(kinds);
  return kinds;
}

bool measured_any(const Results& run) {
  return std::ranges::count(run.cases, Status::ok, &CaseResult::status) > 0;
}

ExitCode exit_code_of(const Results& run) {
  const auto regressed = [](const CaseResult& result) {
    return result.verdict && result.verdict->result == Outcome::regressed &&
           result.verdict->waived.empty();
  };
  if (std::ranges::any_of(run.cases, is_failure, &CaseResult::status))
    return ExitCode::not_measured;
  if (std::ranges::any_of(run.cases, regressed)) return ExitCode::regression;
  const bool strict = run.policy && run.policy->ci;
  // Part of a run may well hold nothing to measure.
  const bool is_part = run.selection && (run.selection->shard || !run.selection->only_case.empty());
  return strict && ((!measured_any(run) && !is_part) || !unchecked_kinds(run).empty())
             ? ExitCode::not_judged
             : ExitCode::passed;
}

}  // namespace gpubench::judge
