#include "run/survey.hpp"

#include <algorithm>
#include "compile/code_identity.hpp"
#include "core/counter_sets.hpp"

namespace gpubench::run {
namespace {

constexpr const char* escapes =
    "the call puts work on a stream of its own, which the timer would miss; launch on `stream`, "
    "join "
    "the other stream to it with events, or set method = \"activity\"";

/// CUPTI has no record of a child kernel, and a graph's replay can end before its children do, or
/// hang. Events around plain launches wait for them.
void time_children(Track& track) {
  const auto method = track.bench().timing.method;
  if (method != Method::stream)
    track.adjust({Method::stream,
                  {},
                  "a kernel launches child kernels or graphs, which no other method times in full"},
                 method == Method::activity);
}

void settle(Track& track, const TaskResult& traced, const TaskResult* captured) {
  if (traced.status != Status::ok) return track.fail(traced.status, traced.reason);
  const auto& seen = traced.survey.value();
  const auto& workload = track.bench().workload;
  if (workload.builtin || workload.is_call())
    compile::note_main_launch(track.result().code.value(), seen.work);
  if (!workload.is_call()) return;
  if (std::ranges::any_of(seen.work, &GpuWork::launches_more)) time_children(track);
  const auto method = track.method();
  if (!seen.untraced.empty()) {
    if (method == Method::activity)
      return track.fail(Status::failed, "the activity method needs CUPTI: " + seen.untraced);
    if (captured != nullptr && captured->survey && captured->survey->empty_graph) {
      return track.fail(Status::failed, "the call enqueues no work on `stream`");
    }
    return track.fall_back("work on other streams can only be waited for, not seen: " +
                           seen.untraced);
  }
  if (seen.work.empty()) return track.fail(Status::failed, "the call enqueues no work on the GPU");
  compile::add_launches(track.result().code.value(), seen.work);
  if (captured == nullptr) return;

  // Streams that were forked and joined show in a trace, but a capture follows them.
  const bool is_captured = captured->status == Status::ok;
  if (is_captured && captured->survey.value().work.empty() && !captured->survey->empty_graph) {
    // Such memory is often a local variable, which is gone by the time that a graph reads it.
    if (method == Method::graph && std::ranges::any_of(seen.work, &GpuWork::pageable))
      track.adjust(
          {Method::stream, {}, "the call copies to or from host memory that is not pinned"});
    return;
  }
  if (seen.other_streams) return track.fail(Status::failed, escapes);
  if (method == Method::graph)
    track.adjust(
        {Method::stream,
         {},
         "the call cannot be captured in a graph: it waits, allocates or uses the legacy stream"});
}

bool needs_trace(const Case& bench, bool for_profile) {
  const auto& workload = bench.workload;
  if (workload.builtin)
    return for_profile || std::ranges::any_of(bench.counters.metrics, is_launch_metric);
  return workload.program && (workload.is_call() || workload.program->has_variables ||
                              workload.has_buffer(Role::scratch));
}

/// A first operation can be slow by chance, so a case fails only if a new process sees it too.
void confirm_shrinking(const std::vector<Track*>& suspects, Runner& runner) {
  Job job;
  for (const auto* track : suspects) job.tasks.push_back(track->task(TaskKind::trace));
  const auto outcomes = runner.run(job);
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    if (const auto& seen = outcomes.at(i).survey; seen && !seen->shrinks.empty())
      suspects[i]->fail(Status::failed, seen->shrinks);
  }
}

}  // namespace

void survey_calls(std::vector<Track>& tracks, bool for_profile, Runner& runner,
                  Progress& progress) {
  std::vector<Track*> calls;
  Job job;
  const auto needs_capture = [](const Track& track) {
    return track.bench().workload.is_call() && track.bench().timing.method != Method::activity;
  };
  for (auto& track : tracks) {
    if (track.result().status != Status::ok) continue;
    if (const auto& program = track.bench().workload.program; program && program->launches_more)
      time_children(track);
    if (!needs_trace(track.bench(), for_profile)) continue;
    calls.push_back(&track);
    job.tasks.push_back(track.task(TaskKind::trace));
    if (needs_capture(track)) job.tasks.push_back(track.task(TaskKind::capture));
  }
  if (calls.empty()) return;
  progress.stage("tracing " + count_of(calls.size(), "case"));
  const auto outcomes = runner.run(job);
  std::size_t next = 0;
  std::vector<Track*> suspects;
  for (auto* track : calls) {
    const auto& traced = outcomes.at(next++);
    settle(*track, traced, needs_capture(*track) ? &outcomes.at(next++) : nullptr);
    if (track->result().status == Status::ok && !traced.survey->shrinks.empty())
      suspects.push_back(track);
  }
  if (!suspects.empty()) confirm_shrinking(suspects, runner);
}

}  // namespace gpubench::run
