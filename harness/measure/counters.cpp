#include "measure/counters.hpp"

#include <algorithm>
#include <set>

#include "measure/tracing.hpp"
#include "model/counter_sets.hpp"
#include "smi/mps.hpp"

namespace gpubench::measure {
namespace {

struct Request {
  CaseRun* case_run;
  Task task;
  bool is_evidence;
};

void request_evidence(CaseRun& case_run, std::vector<Request>& requests) {
  Request plain{&case_run, case_run.task(TaskKind::count), true};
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

void take_counters(const std::vector<CaseRun*>& own, const std::vector<CaseRun*>& explained,
                   Runner& runner, Progress& progress) {
  std::vector<Request> requests;
  for (const bool deferred : {false, true}) {
    for (auto* case_run : deferred ? explained : own) {
      auto task = case_run->task(TaskKind::count);
      if (!task.counters.metrics.empty() && !task.counters.only_to_explain &&
          task.counters.deferred == deferred)
        requests.push_back({case_run, std::move(task), false});
    }
  }
  for (auto* case_run : explained) request_evidence(*case_run, requests);
  if (requests.empty()) return;
  time_launches(explained, runner, progress);
  // Neighbours with the same metrics share the profiler's set-up.
  std::ranges::stable_sort(requests, {}, [](const Request& request) {
    return std::tie(request.is_evidence, request.task.counters.metrics);
  });

  Job job;
  std::set<const CaseRun*> cases;
  for (const auto& request : requests) {
    job.tasks.emplace_back(request.task).may_share_passes = true;
    cases.insert(request.case_run);
  }
  progress.stage("counters: " + count_of(cases.size(), "case"));
  auto outcomes = runner.run(job);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    // The fault may have been that of another case in the same passes.
    if (outcomes.at(i).status != Status::ok && requests[i].task.workload.is_plain_launches() &&
        !requests[i].task.server)
      outcomes[i] = runner.run({{requests[i].task}}).at(0);
  }
  const bool under_mps = smi::is_mps_running();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    auto& case_run = *requests[i].case_run;
    if (requests[i].is_evidence) {
      case_run.add_evidence(outcomes.at(i));
    } else {
      case_run.add_counters(outcomes.at(i));
    }
    if (under_mps) add_unique<std::string>(case_run.result().notes, smi::mps_warning);
  }
}

}  // namespace gpubench::measure
