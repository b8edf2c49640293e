#include "worker/tracing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/quantities.hpp"
#include "worker/busy_times.hpp"
#include "worker/other_users.hpp"

namespace gpubench::worker {

namespace {

double kernel_ns(const std::vector<GpuWork>& work) {
  double ns = 0;
  for (const auto& item : work)
    ns += item.launch ? static_cast<double>(item.end_ns - item.start_ns) : 0;
  return ns;
}

/// State in a variable, in scratch or in what `setup` allocated cannot be put back, so the very
/// first operation is the only one on fresh data. It may do more for good reasons, such as making a
/// handle or faulting in managed memory, so only the very same launches are compared.
std::string find_shrinking(Runnable& runnable, const std::vector<GpuWork>& first,
                           const std::vector<GpuWork>& later) {
  auto& device = runnable.device();
  const auto launches = [](const std::vector<GpuWork>& work) {
    Strings all;
    for (const auto& item : work) {
      if (item.launch) all.push_back(item.name + item.shape);
    }
    std::ranges::sort(all);
    return all;
  };
  // A first launch also finds the instruction cache and the TLB cold.
  const auto is_far_less = [&](double ns) { return kernel_ns(first) > 2 * ns + 30 * microsecond; };
  if (!is_far_less(kernel_ns(later)) || launches(first) != launches(later) ||
      device.has_managed_memory())
    return {};
  runnable.reset();
  runnable.evict();
  const double cold_ns = kernel_ns(device.trace(runnable.batch(1)));
  if (!is_far_less(cold_ns)) return {};
  return fmt::format(
      "the same kernels take {} in the first operation and {} in later ones, so it changes state "
      "that is not restored. {}; if only the first is meant to do more, run it once in 'setup'",
      format_time(kernel_ns(first)), format_time(cold_ns), state_remedy);
}

/// Operations one after the other, each on restored data, and what they put on the GPU.
std::vector<GpuWork> trace_many(Runnable& runnable, std::int64_t count) {
  return runnable.device().trace([&] {
    for (std::int64_t i = 0; i < count; ++i) {
      runnable.restore();
      runnable.run_plain(1);
    }
  });
}

}  // namespace

SeenWork trace_operation(Runnable& runnable) {
  auto& device = runnable.device();
  try {
    runnable.keep_inputs();
    const auto markers = device.trace([&] { device.mark_timed_streams(); });
    const auto is_alone = [&] {
      return disturbance_of(device.longest_absence_ns(watch_ns)).empty();
    };
    // This also brings an idle GPU's clocks up.
    const bool alone = is_alone();
    const auto first = device.trace([&] { runnable.run_plain(1); });
    runnable.settle();
    runnable.reset();
    SeenWork seen_work{.work = device.trace(runnable.batch(1))};
    const auto elsewhere = [&](const GpuWork& item) {
      return std::ranges::count(markers, item.stream, &GpuWork::stream) == 0;
    };
    seen_work.other_streams = std::ranges::any_of(seen_work.work, elsewhere);
    if (runnable.workload().builtin) return seen_work;
    if (runnable.task().counters.peak_memory && !runnable.workload().python) {
      runnable.reset();
      seen_work.peak_memory_bytes = device.peak_memory(runnable.batch(1));
    }
    // A framework restores data with kernels, which would pass for the operation's.
    const auto count = runnable.workload().python && runnable.restores_data()
                           ? 0
                           : operations_to_watch(seen_work.work);
    auto many = trace_many(runnable, count);
    seen_work.other_streams = seen_work.other_streams || std::ranges::any_of(many, elsewhere);
    seen_work.varies = std::ranges::any_of(many, [&](const GpuWork& item) {
      return item.launch && std::ranges::count(seen_work.work, item.name, &GpuWork::name) == 0;
    });
    runnable.reset();
    const auto late = count > 0 ? device.trace(runnable.batch(1)) : seen_work.work;
    if (!alone) return seen_work;
    seen_work.shrinks = find_shrinking(runnable, first, late);
    seen_work.cross_checks = busy_times(runnable, first, seen_work.work, late);
    if (runnable.workload().is_call())
      seen_work.cross_checks->legacy_ns = round_digits(legacy_ns(late, markers), 3);
    // Another process that has come since would have lengthened the kernels.
    if (!is_alone()) seen_work.cross_checks.reset();
    const auto no_kernel = [](const GpuWork& item) { return !item.launch; };
    std::erase_if(many, no_kernel);
    if (std::ssize(many) != count * std::ranges::count_if(late, std::not_fn(no_kernel)))
      seen_work.mean_ns = busy_ns(many) / static_cast<double>(count);
    return seen_work;
  } catch (const counters::CounterError& error) {
    return {.untraced = error.what()};
  }
}

SeenWork trace_capture(Runnable& runnable) {
  auto& device = runnable.device();
  // A launcher that tunes itself may take to other streams only later.
  const double start = now_ns();
  for (int i = 0; i < 64 && now_ns() - start < 20 * millisecond; ++i) {
    runnable.restore();
    runnable.run_plain(1);
  }
  runnable.run_plain(1);
  runnable.reset();
  SeenWork seen_work;
  const auto capture = [&] {
    try {
      // Two in a row, as in a chunk: some calls wait for what their last run enqueued.
      device.fuse(runnable.batch(2));
    } catch (const NoWork&) {
      seen_work.empty_graph = true;
    }
  };
  try {
    seen_work.work = device.trace(capture);
  } catch (const counters::CounterError& error) {
    seen_work.untraced = error.what();
    capture();
  }
  return seen_work;
}

}  // namespace gpubench::worker
