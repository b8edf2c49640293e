#include "measure/rounds.hpp"

#include <fmt/core.h>

#include "judge/judge.hpp"

namespace gpubench::measure {
namespace {

/// Disturbed rounds are taken again for this long at most, or for the case's budget if it is less.
constexpr double max_retry_ns = 5 * second;

bool is_alive(const CaseRun* case_run) {
  return case_run != nullptr && case_run->result().status == Status::ok;
}

/// Both sides are timed in the way that either needs. An automatic chunk comes from the old side;
/// one that the user set holds for an automatic old one.
void agree_on_settings(const CasePair& sides, judge::Purpose purpose) {
  auto* now = sides.now;
  if (!is_alive(sides.paired)) {
    if (sides.old == nullptr || !sides.old->timing) return;
    // A new baseline is the occasion to go back to the spec's own settings.
    if (purpose == judge::Purpose::verdict && !now->result().timing)
      now->inherit_adjustment(*sides.old->timing);
    return now->inherit_chunk(*sides.old->timing);
  }
  now->follow(*sides.paired);
  sides.paired->follow(*now);
  now->suggest_chunk(sides.paired->chunk());
  sides.paired->suggest_chunk(now->chunk());
}

/// The rounds of a pair stand or fall together, so that those of one index are neighbours in time.
void take_in(const CasePair& sides, const TaskResult& now, const TaskResult* old, double retry_ns) {
  std::string disturbance;
  for (const auto* outcome : {&now, old}) {
    if (outcome != nullptr && outcome->round && !outcome->round->disturbance.empty())
      disturbance = outcome->round->disturbance;
  }
  const auto& bench = sides.now->bench();
  const bool retry = !disturbance.empty() && bench.gates.rest_on_time() &&
                     retry_ns < std::min(max_retry_ns, bench.rounds.budget_ns);
  const bool unequal = old != nullptr && old->round && now.round && !bench.timing.chunk &&
                       old->round->chunk != now.round->chunk;
  for (const auto& [case_run, outcome] : {std::pair{sides.now, &now}, {sides.paired, old}}) {
    if (outcome == nullptr) continue;
    if (outcome->status == Status::ok && (retry || unequal)) {
      case_run->set_aside(*outcome);
      const bool adjusted = outcome->audit && outcome->audit->changes_settings();
      if (unequal && !retry && !adjusted) case_run->suggest_chunk(old->round->chunk);
    } else {
      case_run->add_round(*outcome, disturbance);
    }
  }
  // A side that follows the other starts its rounds anew, and so must the other.
  if (!is_alive(sides.now) || !is_alive(sides.paired)) return;
  const bool followed = sides.now->follow(*sides.paired);
  if (sides.paired->follow(*sides.now) || followed) {
    sides.now->result().timing.reset();
    sides.paired->result().timing.reset();
  }
}

bool needs_another_round(const CasePair& sides, const Results& run, judge::Purpose purpose) {
  auto& case_run = *sides.now;
  auto& result = case_run.result();
  if (!result.timing) return is_alive(&case_run);
  const auto* old = sides.old != nullptr && sides.old->timing ? sides.old : nullptr;
  if (std::ranges::any_of(case_run.bench().gates.metrics, &Gate::follows_time)) {
    case_run.work_out_metrics(run.device);
    if (sides.paired != nullptr) sides.paired->work_out_metrics(run.device);
  }
  const auto next =
      judge::next_step({result, old, judge::rule_for(result, old, run, sides.paired != nullptr),
                        case_run.bench().rounds, case_run.spent_ns(), purpose});
  if (next == judge::Next::start_confirming)
    result.timing->confirm_from = std::ssize(result.timing->rounds_ns);
  return next != judge::Next::stop;
}

}  // namespace

void take_rounds(std::vector<CasePair> pairs, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress) {
  const auto drop_finished = [&] {
    std::erase_if(pairs, [&](const CasePair& sides) {
      sides.now->set_timed(!needs_another_round(sides, run, purpose));
      return sides.now->is_timed();
    });
  };
  drop_finished();
  double retry_ns = 0;
  for (int round = 1; !pairs.empty(); ++round) {
    progress.stage(fmt::format("round {}: {}{}", round, count_of(pairs.size(), "case"),
                               retry_ns > 0 ? ", after a disturbance" : ""));
    // The sides take turns to go first, so that a drift favours neither.
    const bool old_first = round % 2 == 1;
    Job job;
    for (const auto& sides : pairs) {
      agree_on_settings(sides, purpose);
      for (auto* case_run :
           {old_first ? sides.paired : sides.now, old_first ? sides.now : sides.paired}) {
        if (is_alive(case_run)) job.tasks.push_back(case_run->task(TaskKind::time));
      }
    }
    const auto outcomes = runner.run(job);
    const auto* next = outcomes.data();
    for (const auto& sides : pairs) {
      const bool pair = is_alive(sides.paired);
      take_in(sides, next[pair && old_first ? 1 : 0], pair ? &next[old_first ? 0 : 1] : nullptr,
              retry_ns);
      next += pair ? 2 : 1;
    }
    for (const auto& outcome : outcomes) {
      if (outcome.round && !outcome.round->disturbance.empty()) retry_ns += outcome.elapsed_ns;
    }
    drop_finished();
  }
}

}  // namespace gpubench::measure
