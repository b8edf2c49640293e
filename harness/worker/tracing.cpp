#include "worker/tracing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/quantities.hpp"
#include "util/spans.hpp"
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

double busy_ns(const std::vector<GpuWork>& work) {
  std::vector<const GpuWork*> items;
  for (const auto& item : work) items.push_back(&item);
  return covered_ns(std::move(items));
}

/// How many operations are looked at, for a launcher that changes its ways or state that wears out.
/// They stay within some milliseconds, and within what CUPTI records at once.
std::int64_t operations_to_watch(const std::vector<GpuWork>& one) {
  return static_cast<std::int64_t>(
      std::min({64.0, 20 * millisecond / std::max(busy_ns(one), 1.0),
                4096.0 / std::max(static_cast<double>(one.size()), 1.0)}));
}

/// Operations one after the other, each on restored data, and what they put on the GPU.
std::vector<GpuWork> trace_many(Instance& instance, std::int64_t count) {
  return instance.device().trace([&] {
    for (std::int64_t i = 0; i < count; ++i) {
      instance.restore();
      instance.run_plain(1);
    }
  });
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
    const auto elsewhere = [&](const GpuWork& item) {
      return std::ranges::count(markers, item.stream, &GpuWork::stream) == 0;
    };
    seen_work.other_streams = std::ranges::any_of(seen_work.work, elsewhere);
    if (!instance.workload().program) return seen_work;

    const auto count = operations_to_watch(seen_work.work);
    auto many = trace_many(instance, count);
    seen_work.other_streams = seen_work.other_streams || std::ranges::any_of(many, elsewhere);
    instance.reset();
    const auto late = count > 0 ? device.trace(instance.operation()) : seen_work.work;
    if (!alone) return seen_work;
    seen_work.shrinks = find_shrinking(instance, first, late);
    const auto no_kernel = [](const GpuWork& item) { return !item.launch; };
    std::erase_if(many, no_kernel);
    if (std::ssize(many) != count * std::ranges::count_if(late, std::not_fn(no_kernel)))
      seen_work.mean_ns = busy_ns(many) / static_cast<double>(count);
    return seen_work;
  } catch (const counters::CounterError& error) {
    return {.untraced = error.what()};
  }
}

SeenWork trace_capture(Instance& instance) {
  auto& device = instance.device();
  // A launcher that tunes itself may take to other streams only later.
  const double start = now_ns();
  for (int i = 0; i < 64 && now_ns() - start < 20 * millisecond; ++i) {
    instance.restore();
    instance.run_plain(1);
  }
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
