#include "worker/python/tasks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "stats/summary.hpp"
#include "worker/steps.hpp"
#include "worker/tracing.hpp"
#include "worker/verification.hpp"

namespace gpubench::worker::python {
namespace {

/// What runs, and is not captured, while some work is.
std::vector<GpuWork> escaping_capture(Device& device, const Operation& work, bool& is_captured) {
  return device.trace([&] {
    try {
      device.fuse(work);
      is_captured = true;
    } catch (const NoWork&) {
      is_captured = false;
    } catch (const MethodUnavailable&) {
      is_captured = false;
    }
  });
}

bool is_captured_whole(PythonOperation& operation) {
  bool is_captured = false;
  // The framework prepares each capture with kernels of its own, on the capture's stream.
  const auto own = escaping_capture(operation.device(), [] {}, is_captured);
  operation.reset();
  const auto escaped = escaping_capture(operation.device(), operation.batch(2), is_captured);
  return is_captured && std::ranges::all_of(escaped, [&](const GpuWork& item) {
           return std::ranges::count(own, item.stream, &GpuWork::stream) > 0;
         });
}

bool waits_for_gpu(PythonOperation& operation) {
  const auto timer = operation.timer(Method::queued, 1);
  const auto gets_through = [&] {
    operation.reset();
    return timer->time().has_value();
  };
  // The first try may have to grow a memory pool.
  if (gets_through()) return false;
  return !gets_through();
}

/// The times of single kernels are compared with a baseline's, so each is the least of a few.
void keep_least_times(PythonOperation& operation, std::vector<GpuWork>& work) {
  for (int tries = 0; tries < 2 && work.size() > 1; ++tries) {
    operation.reset();
    const auto again = operation.device().trace(operation.batch(1));
    if (!std::ranges::equal(work, again, {}, &GpuWork::name, &GpuWork::name)) return;
    for (std::size_t i = 0; i < work.size(); ++i)
      work[i].end_ns =
          std::min(work[i].end_ns, work[i].start_ns + again[i].end_ns - again[i].start_ns);
  }
}

SeenWork trace_python(PythonOperation& operation) {
  operation.restore();
  auto seen = trace_operation(operation);
  if (!seen.untraced.empty() || seen.work.empty()) return seen;
  keep_least_times(operation, seen.work);
  // A graph would keep the addresses of the arguments that it was captured with.
  seen.captured = !operation.described().sets_up && is_captured_whole(operation);
  if (!seen.captured || std::ranges::any_of(seen.work, &GpuWork::pageable))
    seen.waits = !seen.other_streams && waits_for_gpu(operation);
  return seen;
}

/// The time of one run after the arguments were written; step 0 writes the same data again.
double time_after_varying(PythonOperation& operation, const Operation& timed, int step) {
  operation.ask("vary", step);
  operation.reset();
  const double start = now_ns();
  operation.run_once(timed);
  return now_ns() - start;
}

/// Checks what was timed, on other data in the same arguments.
void verify_as_timed(PythonOperation& operation, const Round& round) {
  // One quick run on new data acquits. On a busy host several in a row may be interrupted.
  constexpr int tries = 8;
  operation.reset();
  const auto timed = round.method == Method::graph ? operation.device().fuse(operation.batch(1))
                                                   : operation.batch(1);
  double again_ns = std::numeric_limits<double>::infinity();
  for (int step = 1;; ++step) {
    double fresh_ns = 0;
    try {
      fresh_ns = time_after_varying(operation, timed, step);
      operation.ask("check");
    } catch (const WrongOutput& fault) {
      throw WrongOutput(std::string("right before timing, but wrong after it, on other data: ") +
                        fault.what());
    } catch (const Error& fault) {
      throw Error(
          std::string(
              "it fails on the other data that is written into its arguments after timing; if an "
              "input must stay as it is, take it out of args and bind it into both functions: ") +
          fault.what());
    }
    again_ns = std::min(again_ns, time_after_varying(operation, timed, 0));
    const auto explains = [&](double ns) { return fresh_ns < 4 * ns + 200 * microsecond; };
    // A single run on the same data may have been interrupted too, so it needs a second witness.
    if (explains(again_ns) && (step > 1 || explains(stats::median(round.samples_ns)))) return;
    if (step == tries)
      throw Error(
          fmt::format("one operation takes {} on new data and {} on the same data again, so it "
                      "remembers its result, and its work is not timed",
                      format_time(fresh_ns), format_time(again_ns)));
  }
}

void time_python(PythonOperation& operation, TaskResult& result) {
  const auto& task = operation.task();
  const auto can = operation.device().info().can();
  if (task.verify) operation.ask("remember");
  operation.reset();
  operation.run_plain(1);
  if (task.verify) operation.ask("check");
  operation.settle();
  if (task.verify) {
    operation.ask("check_threads");
    operation.reset();
    if (const auto bytes = parse_double(operation.ask("peak_memory", can.run_kernels ? 1 : 0)))
      result.exact["peak_memory_bytes"] = *bytes;
    result.frameworks = operation.ask("versions");
    auto& done = result.work_done.emplace();
    for (const auto& line : split(operation.ask("array_sizes"), '\n')) {
      const auto words = split(line, ' ');
      done.add(parse_double(words.front()).value_or(0), parse_double(words.back()).value_or(0));
    }
  }
  take_round(operation, result);
  auto& round = result.round.value();
  round.enqueue_ns = operation.host_ns() * static_cast<double>(round.chunk);
  if (!can.trace)
    round.first_ns = std::max(operation.first_ns(), time_on_new_inputs(operation, 1, result.notes));
  operation.restore();
  round.choices = operation.ask("choices");
  if (task.audit && round.disturbance.empty()) audit_case(operation, result);
  if (needs_plain_loop(operation, result)) {
    operation.ask("freeze_objects", 1);
    result.cross_checks = take_cross_checks(operation, round, result.notes);
    operation.ask("freeze_objects", 0);
  }
  if (!task.verify) return;
  operation.ask("check_inputs");
  if (operation.described().has_reference) verify_as_timed(operation, round);
}

}  // namespace

TaskResult run_python_task(PythonOperation& operation) {
  const auto& task = operation.task();
  auto& device = operation.device();
  return attempt_task(task, [&](TaskResult& result) {
    if (task.kind == TaskKind::time) time_python(operation, result);
    if (task.kind == TaskKind::trace) result.seen_work = trace_python(operation);
    if (task.kind == TaskKind::count) {
      auto& profiler = device.profiler();
      operation.settle();
      result.counters =
          counters::replay_counters(profiler, task.counters, {operation.replay()}).at(0);
    }
    operation.restore();
    // A test goes on with the last result, which must not be that of a capture.
    task.kind == TaskKind::exec ? run_plainly(operation) : operation.run_once(operation.batch(1));
    // A fault that surfaced later would be blamed on the next case.
    device.synchronize();
  });
}

}  // namespace gpubench::worker::python
