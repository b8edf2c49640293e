#include "worker/tasks.hpp"

#include <algorithm>

#include "counters/metric_search.hpp"
#include "counters/pass_plan.hpp"
#include "util/open_watch.hpp"
#include "worker/arena.hpp"
#include "worker/other_users.hpp"
#include "worker/output_samples.hpp"
#include "worker/process_state.hpp"
#include "worker/steps.hpp"
#include "worker/tracing.hpp"
#include "worker/verification.hpp"

namespace gpubench::worker {
namespace {

/// Notes what a case has leaked, and says whether a later one could run out of memory for it.
bool leaks_too_much(double bytes, const DeviceInfo& device) {
  static double by_all_cases = 0;
  by_all_cases += bytes;
  const auto memory = static_cast<double>(device.memory_bytes);
  return bytes > memory / 64 || by_all_cases > memory / 8;
}

void time_case(Instance& instance, const Task& task, TaskResult& result) {
  if (task.verify) {
    result.audit = verify_before_timing(instance, settings_for(instance).method);
    if (result.audit) return;
    result.left_behind_ns = instance.work_left_ns();
  }
  take_round(instance, result);
  check_untouched(instance, "while it was timed, the operation");
  if (task.workload.program && !instance.device().info().can().trace)
    result.round->first_ns =
        std::max(instance.first_ns(), time_on_new_inputs(instance, 1, result.notes));
  if (task.verify) {
    result.work_done = sample_work(instance);
    verify_after_timing(instance, result.round->method);
  }
  if (task.audit && result.round->disturbance.empty()) {
    if (task.verify) instance.refill(static_cast<std::uint64_t>(task.workload.seed));
    audit_case(instance, result);
  }
  if (needs_plain_loop(instance, result))
    result.cross_checks = take_cross_checks(instance, *result.round, result.notes);
}

/// The tracer must have been there when the case's code was loaded, to know what that launches.
void start_tracing(Device& device) {
  try {
    device.trace([] {});
  } catch (const counters::CounterError&) {
    // The task that needs the tracer meets the fault again, and reports it.
    return;
  }
}

void run_case(Device& device, const Task& task, const StepListener& on_step, TaskResult& result) {
  // If there are no counters to be had, the case need not be set up.
  auto* profiler = task.kind == TaskKind::count ? &device.profiler() : nullptr;
  if (task.kind == TaskKind::trace) start_tracing(device);
  const bool lost_arena = device.set_arena(arena_bytes(task, device.info()));
  const bool may_leave_state = task.workload.program && task.kind != TaskKind::exec;
  const auto state = [&] { return may_leave_state ? device.state() + process_state() : ""; };
  const auto free_bytes = [&] {
    return may_leave_state ? static_cast<double>(device.free_bytes()) : 0;
  };
  const auto state_before = state();
  const double free_before = free_bytes();
  const auto libraries = [&] { return task.verify ? loaded_libraries() : std::set<std::string>{}; };
  const auto libraries_before = libraries();
  const OpenWatch watch(task.watched);
  Instance::with(device, task, on_step, [&](Instance& instance) {
    if (task.kind == TaskKind::time) time_case(instance, task, result);
    std::ranges::set_difference(libraries(), libraries_before,
                                std::back_inserter(result.files_used));
    if (task.kind == TaskKind::count)
      result.counters =
          counters::replay_counters(*profiler, task.counters, {instance.replay()}).at(0);
    if (task.kind == TaskKind::trace) result.seen_work = trace_operation(instance);
    if (task.kind == TaskKind::capture) result.seen_work = trace_capture(instance);
    if (task.kind == TaskKind::exec) run_plainly(instance);
  });
  append(result.files_used, watch.opened());
  // A fault that surfaced later would be blamed on the next case.
  device.synchronize();
  if (may_leave_state) device.forget_case();
  // On the host, code can change its process in more ways than can be listed, and a new one is
  // cheap.
  result.ends_worker = lost_arena || (may_leave_state && !device.info().can().work_apart) ||
                       !task.workload.executable.empty() || state() != state_before ||
                       leaks_too_much(free_before - free_bytes(), device.info());
}

counters::Catalog& catalog_of(CatalogSource open_catalog, const std::string& chip) {
  static std::map<std::string, std::unique_ptr<counters::Catalog>> catalogs;
  auto& catalog = catalogs[chip];
  if (!catalog) catalog = open_catalog(chip);
  return *catalog;
}

CounterReading plan_counters(CatalogSource open_catalog, const Task& task) {
  const auto plan = counters::plan_passes(catalog_of(open_catalog, task.chip), task.counters);
  CounterReading reading{.passes = plan.passes, .problems = plan.problems};
  for (const auto& metric : plan.metrics) reading.values[metric] = 0;
  return reading;
}

void do_task(Device& device, CatalogSource open_catalog, const Task& task,
             const StepListener& on_step, TaskResult& result) {
  if (task.kind == TaskKind::plan) {
    result.counters = plan_counters(open_catalog, task);
    return;
  }
  if (task.kind == TaskKind::search) {
    result.metrics = counters::search_metrics(catalog_of(open_catalog, task.chip), task.id);
    return;
  }
  if (task.kind == TaskKind::watch) {
    result.reason = disturbance_of(device.longest_absence_ns(2 * watch_ns));
    return;
  }
  run_case(device, task, on_step, result);
}

}  // namespace

TaskResult run_task(Device& device, CatalogSource open_catalog, const Task& task,
                    const StepListener& on_step) {
  return attempt_task(
      task, [&](TaskResult& result) { do_task(device, open_catalog, task, on_step, result); });
}

}  // namespace gpubench::worker
