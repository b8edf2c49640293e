#include "worker/busy_times.hpp"

#include <algorithm>

#include "util/spans.hpp"

namespace gpubench::worker {
namespace {

double span_ns(const std::vector<GpuWork>& work) {
  if (work.empty()) return 0;
  return static_cast<double>(std::ranges::max(work, {}, &GpuWork::end_ns).end_ns -
                             work.front().start_ns);
}

/// The host's clock cannot show rare work on the GPU while the host is the slower of the two. This
/// is 0 if the usual work alone keeps the GPU busy.
double mean_busy_ns(Runnable& runnable, const std::vector<GpuWork>& one) {
  const auto most_calls =
      static_cast<std::int64_t>(std::min(1024.0, 25 * millisecond / std::max(busy_ns(one), 1.0)));
  const auto count =
      runnable.restores_data() ? 1 : std::max<std::int64_t>(operations_to_watch(one), 1);
  const double end = now_ns() + 50 * millisecond;
  std::int64_t calls = 0;
  double ns = 0;
  do {
    runnable.restore();
    const auto work = runnable.device().trace(runnable.batch(count));
    if (calls == 0 && count > 1 && busy_ns(one) * static_cast<double>(count) > 0.8 * span_ns(work))
      return 0;
    ns += busy_ns(work);
    calls += count;
  } while (calls < most_calls && now_ns() < end);
  return ns / static_cast<double>(calls);
}

}  // namespace

double busy_ns(const std::vector<GpuWork>& work) {
  std::vector<const GpuWork*> items;
  for (const auto& item : work) items.push_back(&item);
  return covered_ns(std::move(items));
}

std::int64_t operations_to_watch(const std::vector<GpuWork>& one) {
  return static_cast<std::int64_t>(
      std::min({64.0, 20 * millisecond / std::max(busy_ns(one), 1.0),
                4096.0 / std::max(static_cast<double>(one.size()), 1.0)}));
}

CrossChecks busy_times(Runnable& runnable, const std::vector<GpuWork>& first,
                       const std::vector<GpuWork>& one, const std::vector<GpuWork>& late) {
  CrossChecks checks{.first_ns = round_digits(busy_ns(first), 3),
                     .busy_ns = round_digits(std::min(busy_ns(one), busy_ns(late)), 3)};
  if (!runnable.workload().is_call() && !runnable.workload().python) return checks;
  checks.mean_busy_ns = round_digits(mean_busy_ns(runnable, one), 3);
  // The first round says so if the code refuses new inputs.
  Strings notes;
  const auto read = [&] { return busy_ns(runnable.device().trace(runnable.batch(1))); };
  checks.fresh_busy_ns = least_on_new_inputs(runnable, 2, read, notes);
  const auto read_without_plans = [&] {
    runnable.forget_plans();
    return read();
  };
  if (runnable.workload().python)
    checks.unplanned_ns = least_on_new_inputs(runnable, 1, read_without_plans, notes);
  return checks;
}

double legacy_ns(std::vector<GpuWork> work, const std::vector<GpuWork>& markers) {
  std::ranges::stable_sort(work, {}, &GpuWork::order);
  std::map<std::int64_t, double> ends_ns;
  double barrier_ns = 0;
  double last_ns = 0;
  for (const auto& item : work) {
    const bool waits_for_all = std::ranges::count(markers, item.stream, &GpuWork::stream) > 0;
    auto& end_ns = ends_ns[item.stream];
    end_ns = std::max(end_ns, waits_for_all ? last_ns : barrier_ns) +
             static_cast<double>(item.end_ns - item.start_ns);
    last_ns = std::max(last_ns, end_ns);
    if (waits_for_all) barrier_ns = end_ns;
  }
  return std::max(last_ns, busy_ns(work));
}

}  // namespace gpubench::worker
