#include "run/rounds.hpp"

#include <fmt/core.h>

#include "judge/judge.hpp"

namespace gpubench::run {
namespace {

bool needs_another_round(Track& track, const Results& run, judge::Purpose purpose) {
  auto& result = track.result();
  if (!result.timing) return false;
  const auto next = judge::next_step(
      {*result.timing, track.bench().gates.time ? track.old() : nullptr,
       judge::rule_for(result, run), track.bench().rounds, track.spent_ns(), purpose});
  if (next == judge::Next::start_confirming)
    result.timing->confirm_from = std::ssize(result.timing->rounds_ns);
  return next != judge::Next::stop;
}

}  // namespace

void take_rounds(std::vector<Track>& tracks, const Results& run, judge::Purpose purpose,
                 Runner& runner, Progress& progress) {
  std::vector<Track*> open;
  for (auto& track : tracks) {
    if (track.result().status == Status::ok) open.push_back(&track);
  }
  for (int round = 1; !open.empty(); ++round) {
    progress.stage(fmt::format("round {}: {}", round, count_of(open.size(), "case")));
    Job job;
    for (const auto* track : open) job.tasks.push_back(track->task(TaskKind::time));
    const auto outcomes = runner.run(job);
    for (std::size_t i = 0; i < open.size(); ++i) open[i]->add_round(outcomes.at(i));
    std::erase_if(open, [&](Track* track) { return !needs_another_round(*track, run, purpose); });
  }
}

}  // namespace gpubench::run
