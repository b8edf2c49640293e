#include "run/counters.hpp"

#include <algorithm>
#include <set>

#include "core/counter_sets.hpp"
#include "smi/mps.hpp"

namespace gpubench::run {
namespace {

struct Request {
  Track* track;
  Task task;
  bool is_evidence;
};

void request_evidence(Track& track, std::vector<Request>& requests) {
  Request plain{&track, track.task(TaskKind::count), true};
  plain.task.counters.metrics.clear();
  plain.task.counters.samples = 1;
  auto patched = plain;
  // The counters that patch the code need a replay with no graph, which would dilute the others.
  const bool apart = plain.task.timing.method == Method::graph;
  for (const auto& metric : evidence_counters())
    (apart && patches_code(metric) ? patched : plain).task.counters.metrics.push_back(metric);
  for (auto* request : {&plain, &patched}) {
    request->task.counters.optional = request->task.counters.metrics;
    if (!request->task.counters.metrics.empty()) requests.push_back(*request);
  }
}

}  // namespace

void take_counters(const std::vector<Track*>& own, const std::vector<Track*>& explained,
                   Runner& runner, Progress& progress) {
  std::vector<Request> requests;
  for (auto* track : own) {
    auto task = track->task(TaskKind::count);
    if (!task.counters.metrics.empty()) requests.push_back({track, std::move(task), false});
  }
  for (auto* track : explained) request_evidence(*track, requests);
  if (requests.empty()) return;
  // Neighbours with the same metrics share the profiler's set-up.
  std::ranges::stable_sort(requests, {}, [](const Request& request) {
    return std::tie(request.is_evidence, request.task.counters.metrics);
  });

  Job job;
  std::set<const Track*> cases;
  for (const auto& request : requests) {
    job.tasks.push_back(request.task);
    cases.insert(request.track);
  }
  progress.stage("counters: " + count_of(cases.size(), "case"));
  const auto outcomes = runner.run(job);
  const bool under_mps = smi::is_mps_running();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    auto& track = *requests[i].track;
    if (requests[i].is_evidence) {
      track.add_evidence(outcomes.at(i));
    } else {
      track.add_counters(outcomes.at(i));
    }
    if (under_mps) add_unique<std::string>(track.result().notes, smi::mps_warning);
  }
}

}  // namespace gpubench::run
