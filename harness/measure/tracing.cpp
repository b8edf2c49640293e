#include "measure/tracing.hpp"

#include <algorithm>
#include "compile/code_identity.hpp"
#include "model/counter_sets.hpp"

namespace gpubench::measure {
namespace {

constexpr const char* escapes =
    "the call puts work on a stream of its own, which the timer would miss; launch on `stream`, "
    "join "
    "the other stream to it with events, or set method = \"activity\"";

/// CUPTI has no record of a child kernel, and a graph's replay can end before its children do, or
/// hang. Events around plain launches wait for them.
void time_children(CaseRun& case_run) {
  const auto method = case_run.bench().timing.method;
  if (method != Method::stream)
    case_run.adjust(
        {Method::stream,
         {},
         "a kernel launches child kernels or graphs, which no other method times in full"},
        method == Method::activity);
}

/// Python code cannot be asked to launch on our stream, so each way of launching has its method.
void settle_python(CaseRun& case_run, const SeenWork& seen) {
  const auto method = case_run.method();
  const bool pageable = std::ranges::any_of(seen.work, &GpuWork::pageable);
  if (method == Method::activity || (seen.captured && !pageable)) return;
  if (seen.other_streams && !seen.captured) {
    case_run.adjust(
        {Method::activity, {}, "the operation works on other streams than the default one"}, false);
  } else if (method == Method::graph && seen.waits) {
    case_run.adjust(
        {Method::stream, {}, "the operation waits for the GPU, so the host's time counts too"});
  } else if (method == Method::graph) {
    case_run.adjust({Method::queued, {}, "the operation cannot be captured in a graph"});
  }
}

void settle(CaseRun& case_run, const TaskResult& traced, const TaskResult* captured) {
  if (traced.status != Status::ok) return case_run.fail(traced.status, traced.reason);
  const auto& seen = traced.seen_work.value();
  const auto& workload = case_run.load();
  if (workload.builtin || workload.is_call())
    compile::note_main_launch(case_run.result().code.value(), seen.work);
  case_run.add_cross_checks(seen.cross_checks);
  if (!workload.is_call() && !workload.python) return;
  if (seen.mean_ns) case_run.expect_mean(*seen.mean_ns);
  const bool has_children = std::ranges::any_of(seen.work, &GpuWork::launches_more);
  if (has_children) time_children(case_run);
  const auto method = case_run.method();
  if (!seen.untraced.empty()) {
    if (method == Method::activity)
      return case_run.fail(Status::failed, "the activity method needs CUPTI: " + seen.untraced);
    if (captured != nullptr && captured->seen_work && captured->seen_work->empty_graph) {
      return case_run.fail(Status::failed, "the call enqueues no work on `stream`");
    }
    return case_run.fall_back("without a trace it is not known which streams the call uses: " +
                              seen.untraced);
  }
  if (workload.python) {
    if (seen.work.empty())
      return case_run.fail(
          Status::failed,
          "the operation enqueues no work on the GPU; time CPU code with --device host");
    case_run.add_trace(traced);
    if (has_children && seen.other_streams)
      return case_run.fall_back("the operation works on other streams than the default one");
    return settle_python(case_run, seen);
  }
  if (seen.work.empty())
    return case_run.fail(Status::failed, "the call enqueues no work on the GPU");
  case_run.add_trace(traced);
  if (captured == nullptr) return;

  // Streams that were forked and joined show in a trace, but a capture follows them.
  const bool is_captured = captured->status == Status::ok;
  if (is_captured && captured->seen_work.value().work.empty() &&
      !captured->seen_work->empty_graph) {
    // Such memory is often a local variable, which is gone by the time that a graph reads it.
    if (method == Method::graph && std::ranges::any_of(seen.work, &GpuWork::pageable))
      case_run.adjust(
          {Method::stream, {}, "the call copies to or from host memory that is not pinned"});
    return;
  }
  if (seen.other_streams) return case_run.fail(Status::failed, escapes);
  if (method == Method::graph)
    case_run.adjust(
        {Method::stream,
         {},
         "the call cannot be captured in a graph: it waits, allocates or uses the legacy stream"});
}

bool needs_trace(const CaseRun& case_run, bool for_profile) {
  const auto& workload = case_run.load();
  if (workload.builtin)
    return for_profile || std::ranges::any_of(case_run.bench().counters.metrics, is_launch_metric);
  if (workload.python) return true;
  // No check changes a `restore` that the spec sets, so only a trace shows the time on fresh data.
  const bool keeps_used_data =
      workload.has_buffer(Role::inout) && case_run.bench().timing.restore_is_explicit;
  return workload.program && (workload.is_call() || workload.program->has_variables ||
                              workload.has_buffer(Role::scratch) || keeps_used_data);
}

/// A first operation can be slow by chance, so a case fails only if a new process sees it too.
void confirm_shrinking(const std::vector<CaseRun*>& suspects, Runner& runner) {
  Job job;
  for (const auto* case_run : suspects) job.tasks.push_back(case_run->task(TaskKind::trace));
  const auto outcomes = runner.run(job);
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    if (const auto& seen = outcomes.at(i).seen_work; seen && !seen->shrinks.empty())
      suspects[i]->fail(Status::failed, seen->shrinks);
  }
}

}  // namespace

void trace_cases(std::vector<CaseRun>& case_runs, bool for_profile, Runner& runner,
                 Progress& progress) {
  std::vector<CaseRun*> calls;
  Job job;
  const auto needs_capture = [](const CaseRun& case_run) {
    return case_run.load().is_call() && case_run.bench().timing.method != Method::activity;
  };
  for (auto& case_run : case_runs) {
    if (case_run.result().status != Status::ok || case_run.result().not_timed) continue;
    if (const auto& program = case_run.load().program; program && program->launches_more)
      time_children(case_run);
    if (!needs_trace(case_run, for_profile)) continue;
    calls.push_back(&case_run);
    job.tasks.push_back(case_run.task(TaskKind::trace));
    if (needs_capture(case_run)) job.tasks.push_back(case_run.task(TaskKind::capture));
  }
  if (calls.empty()) return;
  progress.stage("tracing " + count_of(calls.size(), "case"));
  const auto outcomes = runner.run(job);
  std::size_t next = 0;
  std::vector<CaseRun*> suspects;
  for (auto* case_run : calls) {
    const auto& traced = outcomes.at(next++);
    settle(*case_run, traced, needs_capture(*case_run) ? &outcomes.at(next++) : nullptr);
    if (case_run->result().status == Status::ok && !traced.seen_work->shrinks.empty())
      suspects.push_back(case_run);
  }
  if (!suspects.empty()) confirm_shrinking(suspects, runner);
}

void time_launches(const std::vector<CaseRun*>& case_runs, Runner& runner, Progress& progress) {
  Job job;
  std::vector<Makeup*> makeups;
  for (auto* case_run : case_runs) {
    auto& code = case_run->result().code;
    if (!code || !code->makeup || code->makeup->busy_ns > 0 || code->makeup->ingredients.size() < 2)
      continue;
    job.tasks.push_back(case_run->task(TaskKind::trace));
    makeups.push_back(&*code->makeup);
  }
  if (makeups.empty()) return;
  progress.stage("tracing " + count_of(makeups.size(), "case"));
  const auto outcomes = runner.run(job);
  for (std::size_t i = 0; i < makeups.size(); ++i) {
    if (const auto& seen = outcomes.at(i).seen_work; seen && !seen->work.empty())
      *makeups[i] = compile::makeup_of(seen->work);
  }
}

}  // namespace gpubench::measure
