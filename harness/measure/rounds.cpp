#include "measure/rounds.hpp"

#include <fmt/core.h>

#include <set>

#include "judge/judge.hpp"
#include "measure/loop_lengths.hpp"

namespace gpubench::measure {
namespace {

/// Disturbed rounds are taken again until none has been quiet for this long, or until the case has
/// spent its budget on them.
constexpr double max_retry_ns = 5 * second;

bool is_alive(const CaseRun* case_run) {
  return case_run != nullptr && case_run->result().status == Status::ok &&
         !case_run->result().not_timed;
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

/// What each case got in one round.
using Outcomes = std::map<const CaseRun*, const TaskResult*>;

const TaskResult* outcome_of(const CaseRun* case_run, const Outcomes& outcomes) {
  return outcomes.contains(case_run) ? outcomes.at(case_run) : nullptr;
}

/// What disturbs a reference disturbs the ratio to it.
std::string disturbance_of(const CasePair& sides, const Outcomes& outcomes) {
  std::string disturbance;
  for (const CaseRun* side : {sides.now, sides.paired}) {
    for (const auto* each : {side != nullptr ? side->reference() : nullptr, side}) {
      const auto* outcome = outcome_of(each, outcomes);
      if (outcome != nullptr && outcome->round && !outcome->round->disturbance.empty())
        disturbance = outcome->round->disturbance;
    }
  }
  return disturbance;
}

/// The rounds of a pair stand or fall together, so that those of one index are neighbours in time.
void take_in(const CasePair& sides, const Outcomes& outcomes, double retry_ns, double mark) {
  const auto& now = *outcomes.at(sides.now);
  const auto* old = outcome_of(sides.paired, outcomes);
  const auto disturbance = disturbance_of(sides, outcomes);
  const auto& bench = sides.now->bench();
  const bool retry = !disturbance.empty() && bench.gates.rest_on_time() &&
                     retry_ns < std::min(max_retry_ns, bench.rounds.budget_ns) &&
                     sides.now->retried_ns() < bench.rounds.budget_ns;
  if (retry) sides.now->note_retry(now.elapsed_ns);
  const bool unequal = old != nullptr && old->round && now.round && !bench.timing.chunk &&
                       old->round->chunk != now.round->chunk;
  for (const auto& [case_run, outcome] : {std::pair{sides.now, &now}, {sides.paired, old}}) {
    if (outcome == nullptr) continue;
    if (outcome->status == Status::ok && (retry || unequal)) {
      case_run->set_aside(*outcome);
      const bool adjusted = outcome->audit && outcome->audit->changes_settings();
      if (unequal && !retry && !adjusted) case_run->suggest_chunk(old->round->chunk);
    } else {
      case_run->add_round(*outcome, disturbance, mark);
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

/// Each round of a case needs one of its reference beside it. If the reference had to start anew,
/// so must the case.
void keep_in_step(const CasePair& sides) {
  const auto is_ahead = [](const CaseRun* side) {
    return is_alive(side) && is_alive(side->reference()) && side->result().timing &&
           side->ratios().empty();
  };
  if (!is_ahead(sides.now) && !is_ahead(sides.paired)) return;
  for (auto* side : {sides.now, sides.paired}) {
    if (side != nullptr) side->result().timing.reset();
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

void RoundTaker::take(const std::vector<CasePair>& pairs) {
  progress_.stage(fmt::format("round {}: {}{}", ++round_, count_of(pairs.size(), "case"),
                              retry_ns_ > 0 ? ", after a disturbance" : ""));
  // The sides take turns to go first, so that a drift favours neither.
  const bool old_first = round_ % 2 == 1;
  Job job;
  std::vector<const CaseRun*> owners;
  auto loops_ns = loop_lengths(pairs, purpose_);
  for (const auto& sides : pairs) {
    agree_on_settings(sides, purpose_);
    for (auto* case_run :
         {old_first ? sides.paired : sides.now, old_first ? sides.now : sides.paired}) {
      if (!is_alive(case_run)) continue;
      job.tasks.push_back(case_run->task(TaskKind::time));
      job.tasks.back().loop_ns = loops_ns[case_run];
      owners.push_back(case_run);
    }
  }
  const auto results = runner_.run(job);
  const double mark = now_ns();
  Outcomes outcomes;
  for (std::size_t i = 0; i < owners.size(); ++i) outcomes[owners[i]] = &results.at(i);
  for (const auto& sides : pairs) take_in(sides, outcomes, retry_ns_, mark);
  for (const auto& sides : pairs) keep_in_step(sides);
  // A display takes the GPU so often that some rounds of every job are disturbed.
  const auto is_quiet = [](const TaskResult& outcome) {
    return outcome.round && outcome.round->disturbance.empty();
  };
  for (const auto& outcome : results) retry_ns_ += outcome.round ? outcome.elapsed_ns : 0;
  if (std::ranges::any_of(results, is_quiet)) retry_ns_ = 0;
}

void take_rounds(const std::vector<CasePair>& pairs, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress) {
  RoundTaker taker(purpose, runner, progress);
  for (auto open = pairs;; taker.take(open)) {
    std::set<const CaseRun*> wanted;
    for (const auto& sides : open) {
      const bool is_needed = !sides.is_extra && needs_another_round(sides, run, purpose);
      sides.now->set_timed(!is_needed);
      if (is_needed) wanted.insert({sides.now, sides.now->reference()});
    }
    std::erase_if(open, [&](const CasePair& sides) {
      return !wanted.contains(sides.now) || !is_alive(sides.now);
    });
    if (open.empty()) return;
  }
}

}  // namespace gpubench::measure
