#include "worker/tracing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/quantities.hpp"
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
std::string find_shrinking(Instance& instance, const std::vector<GpuWork>& first,
                           const std::vector<GpuWork>& later) {
  auto& device = instance.device();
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
  instance.reset();
  instance.evict();
  const double cold_ns = kernel_ns(device.trace(instance.operation()));
  if (!is_far_less(cold_ns)) return {};
  return fmt::format(
      "the same kernels take {} in the first operation and {} in later ones, so it changes state "
      "that is not restored. {}; if only the first is meant to do more, run it once in 'setup'",
      format_time(kernel_ns(first)), format_time(cold_ns), state_remedy);
}

}  // namespace

SeenWork trace_operation(Instance& instance) {
  auto& device = instance.device();
  try {
    const auto markers = device.trace([&] { device.mark_timed_streams(); });
    // This also brings an idle GPU's clocks up.
    const bool alone = disturbance_of(device.longest_absence_ns(watch_ns)).empty();
    const auto first = device.trace([&] { instance.run_plain(1); });
    instance.reset();
    SeenWork seen_work{.work = device.trace(instance.operation())};
    seen_work.other_streams = std::ranges::any_of(seen_work.work, [&](const GpuWork& item) {
      return std::ranges::count(markers, item.stream, &GpuWork::stream) == 0;
    });
    if (alone && instance.workload().program)
      seen_work.shrinks = find_shrinking(instance, first, seen_work.work);
    return seen_work;
  } catch (const counters::CounterError& error) {
    return {.untraced = error.what()};
  }
}

SeenWork trace_capture(Instance& instance) {
  auto& device = instance.device();
  instance.run_plain(1);
  instance.reset();
  SeenWork seen_work;
  const auto capture = [&] {
    try {
      // Two in a row, as in a chunk: some calls wait for what their last run enqueued.
      device.fuse(repeated(instance.operation(), 2));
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
