#include "run/counters.hpp"

#include <algorithm>

namespace gpubench::run {

void take_counters(std::vector<Track>& tracks, Runner& runner, Progress& progress) {
  std::vector<Track*> wanted;
  for (auto& track : tracks) {
    if (track.result().timing && !track.bench().counters.metrics.empty()) wanted.push_back(&track);
  }
  if (wanted.empty()) return;
  // Neighbours with the same metrics share the profiler's set-up.
  std::ranges::stable_sort(wanted, {}, [](const Track* track) -> const Strings& {
    return track->bench().counters.metrics;
  });
  progress.stage("counters: " + count_of(wanted.size(), "case"));
  Job job;
  for (const auto* track : wanted) job.tasks.push_back(track->task(TaskKind::count));
  const auto outcomes = runner.run(job);
  for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i]->add_counters(outcomes.at(i));
}

}  // namespace gpubench::run
