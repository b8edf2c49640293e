#include "worker/steps.hpp"

#include <algorithm>
#include <cmath>

#include "worker/other_users.hpp"
#include "worker/plain_loop.hpp"
#include "worker/process_state.hpp"
#include "worker/verification.hpp"

namespace gpubench::worker {
namespace {

/// By the host's clock, without the time that other programs took from this thread.
double time_plainly(Runnable& runnable, std::int64_t count) {
  runnable.device().synchronize();
  const double waited = waited_ns();
  const double start = now_ns();
  runnable.run_plain(count);
  const double ns = now_ns() - start;
  return std::max(0.0, ns - (waited_ns() - waited));
}

/// The wait for an operation that runs alone takes several times as long as a launch.
double least_call_ns(Runnable& runnable) {
  double ns = HUGE_VAL;
  for (int tries = 0; tries < 3; ++tries) {
    runnable.restore();
    runnable.device().synchronize();
    ns = std::min(ns, runnable.enqueue_ns(1));
  }
  return round_digits(ns, 3);
}

}  // namespace

TimingSettings settings_for(const Runnable& runnable) {
  auto settings = runnable.task().timing;
  if (!runnable.device().info().can().run_kernels) settings.method = Method::host;
  return settings;
}

void take_round(Runnable& runnable, TaskResult& result) {
  Clock clock;
  static std::map<Device*, Lookout> lookouts;
  auto* device = &runnable.device();
  const auto watch = [device] { return device->longest_absence_ns(watch_ns); };
  auto& lookout = lookouts.try_emplace(device, watch, now_ns).first->second;
  result.round = time_round(runnable, settings_for(runnable), clock, lookout, result.notes);
}

void audit_case(Runnable& runnable, TaskResult& result) {
  Strings notes;
  std::exception_ptr fault;
  try {
    result.audit = audit_round(runnable, runnable.task(), result.round.value(), notes);
  } catch (const Error&) {
    fault = std::current_exception();
  }
  if (fault || !notes.empty() || (result.audit && result.audit->changes_settings())) {
    result.round->disturbance = disturbance_of(runnable.device().longest_absence_ns(watch_ns));
    if (!result.round->disturbance.empty()) return result.audit.reset();
  }
  if (fault) std::rethrow_exception(fault);
  append(result.notes, notes);
}

bool needs_plain_loop(const Runnable& runnable, const TaskResult& result) {
  // On the host device the round itself is such a loop.
  return runnable.task().loop_ns > 0 && runnable.device().info().can().work_apart &&
         result.round.value().disturbance.empty() &&
         !(result.audit && result.audit->changes_settings());
}

double time_on_new_inputs(Runnable& runnable, int tries, Strings& notes) {
  return least_on_new_inputs(runnable, tries, [&] { return time_plainly(runnable, 1); }, notes);
}

CrossChecks take_cross_checks(Runnable& runnable, const Round& round, Strings& notes) {
  constexpr std::int64_t most_in_a_row = 64;
  const auto run = [&](std::int64_t count) {
    runnable.restore();
    return time_plainly(runnable, count);
  };
  // The code may rely on fresh data as often as the round gave it some.
  const bool each_alone =
      runnable.task().timing.each_operation_alone() || round.method == Method::queued;
  const auto between_restores = each_alone ? 1 : std::min(round.chunk, most_in_a_row);
  Clock clock;
  auto checks = time_plain_loop(run, runnable.restores_data() ? between_restores : most_in_a_row,
                                runnable.task().loop_ns, clock);
  if (checks.alone_ns < millisecond) checks.call_ns = least_call_ns(runnable);
  checks.fresh_ns = time_on_new_inputs(runnable, 2, notes);
  return checks;
}

void run_plainly(Runnable& runnable) {
  const auto& chunk = runnable.task().timing.chunk;
  if (chunk) {
    runnable.run_plain(1);
    runnable.settle();
    runnable.reset();
  }
  runnable.device().mark_for_profiler(true);
  runnable.run_plain(chunk.value_or(1));
  runnable.device().mark_for_profiler(false);
}

TaskResult attempt_task(const Task& task, const std::function<void(TaskResult&)>& steps) {
  TaskResult result;
  try {
    steps(result);
  } catch (const WrongOutput& fault) {
    return {.status = Status::wrong_output, .reason = fault.what()};
  } catch (const counters::CounterError& error) {
    const bool counting = task.kind == TaskKind::count || needs_no_gpu(task.kind);
    if (!counting) return {.status = Status::failed, .reason = error.what()};
    // A plan lists its bad metrics, so this is a chip that has no catalogue.
    if (needs_no_gpu(task.kind) && error.fault == CounterFault::metric)
      return {.status = Status::skipped, .reason = error.what()};
    result.counters = CounterReading{.problems = {{error.fault, error.what()}}};
  } catch (const std::bad_alloc&) {
    return {.status = Status::failed, .reason = "out of host memory (std::bad_alloc)"};
  } catch (const std::exception& error) {
    return {.status = Status::failed, .reason = error.what()};
  }
  return result;
}

}  // namespace gpubench::worker
