#include "run/rounds.hpp"

#include <fmt/core.h>

#include "judge/judge.hpp"

namespace gpubench::run {
namespace {

/// Disturbed rounds are taken again for this long at most, or for the case's budget if it is less.
constexpr double max_retry_ns = 5 * second;

bool is_alive(const Track* track) {
  return track != nullptr && track->result().status == Status::ok;
}

/// Both sides are timed in the way that either needs. An automatic chunk comes from the old side;
/// one that the user set holds for an automatic old one.
void agree_on_settings(const Contest& contest, judge::Purpose purpose) {
  auto* now = contest.now;
  if (!is_alive(contest.paired)) {
    if (contest.old == nullptr || !contest.old->timing) return;
    // A new baseline is the occasion to go back to the spec's own settings.
    if (purpose == judge::Purpose::verdict && !now->result().timing)
      now->inherit_adjustment(*contest.old->timing);
    return now->inherit_chunk(*contest.old->timing);
  }
  now->follow(*contest.paired);
  contest.paired->follow(*now);
  now->suggest_chunk(contest.paired->chunk());
  contest.paired->suggest_chunk(now->chunk());
}

/// The rounds of a pair stand or fall together, so that those of one index are neighbours in time.
void take_in(const Contest& contest, const TaskResult& now, const TaskResult* old,
             double retry_ns) {
  std::string disturbance;
  for (const auto* outcome : {&now, old}) {
    if (outcome != nullptr && outcome->round && !outcome->round->disturbance.empty())
      disturbance = outcome->round->disturbance;
  }
  const auto& bench = contest.now->bench();
  const bool retry = !disturbance.empty() && bench.gates.rest_on_time() &&
                     retry_ns < std::min(max_retry_ns, bench.rounds.budget_ns);
  const bool unequal = old != nullptr && old->round && now.round && !bench.timing.chunk &&
                       old->round->chunk != now.round->chunk;
  for (const auto& [track, outcome] : {std::pair{contest.now, &now}, {contest.paired, old}}) {
    if (outcome == nullptr) continue;
    if (outcome->status == Status::ok && (retry || unequal)) {
      track->set_aside(*outcome);
      const bool adjusted = outcome->audit && outcome->audit->changes_settings();
      if (unequal && !retry && !adjusted) track->suggest_chunk(old->round->chunk);
    } else {
      track->add_round(*outcome, disturbance);
    }
  }
  // A side that follows the other starts its rounds anew, and so must the other.
  if (!is_alive(contest.now) || !is_alive(contest.paired)) return;
  const bool followed = contest.now->follow(*contest.paired);
  if (contest.paired->follow(*contest.now) || followed) {
    contest.now->result().timing.reset();
    contest.paired->result().timing.reset();
  }
}

bool needs_another_round(const Contest& contest, const Results& run, judge::Purpose purpose) {
  auto& track = *contest.now;
  auto& result = track.result();
  if (!result.timing) return is_alive(&track);
  const auto* old = contest.old != nullptr && contest.old->timing ? contest.old : nullptr;
  if (std::ranges::any_of(track.bench().gates.metrics, &Gate::follows_time)) {
    track.work_out_metrics(run.device);
    if (contest.paired != nullptr) contest.paired->work_out_metrics(run.device);
  }
  const auto next =
      judge::next_step({result, old, judge::rule_for(result, old, run, contest.paired != nullptr),
                        track.bench().rounds, track.spent_ns(), purpose});
  if (next == judge::Next::start_confirming)
    result.timing->confirm_from = std::ssize(result.timing->rounds_ns);
  return next != judge::Next::stop;
}

}  // namespace

void take_rounds(std::vector<Contest> contests, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress) {
  const auto drop_finished = [&] {
    std::erase_if(contests, [&](const Contest& contest) {
      contest.now->set_timed(!needs_another_round(contest, run, purpose));
      return contest.now->is_timed();
    });
  };
  drop_finished();
  double retry_ns = 0;
  for (int round = 1; !contests.empty(); ++round) {
    progress.stage(fmt::format("round {}: {}{}", round, count_of(contests.size(), "case"),
                               retry_ns > 0 ? ", after a disturbance" : ""));
    // The sides take turns to go first, so that a drift favours neither.
    const bool old_first = round % 2 == 1;
    Job job;
    for (const auto& contest : contests) {
      agree_on_settings(contest, purpose);
      for (auto* track :
           {old_first ? contest.paired : contest.now, old_first ? contest.now : contest.paired}) {
        if (is_alive(track)) job.tasks.push_back(track->task(TaskKind::time));
      }
    }
    const auto outcomes = runner.run(job);
    const auto* next = outcomes.data();
    for (const auto& contest : contests) {
      const bool pair = is_alive(contest.paired);
      take_in(contest, next[pair && old_first ? 1 : 0], pair ? &next[old_first ? 0 : 1] : nullptr,
              retry_ns);
      next += pair ? 2 : 1;
    }
    for (const auto& outcome : outcomes) {
      if (outcome.round && !outcome.round->disturbance.empty()) retry_ns += outcome.elapsed_ns;
    }
    drop_finished();
  }
}

}  // namespace gpubench::run
