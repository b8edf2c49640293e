#include "diagnose/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "diagnose/occupancy.hpp"
#include "util/spans.hpp"

namespace gpubench::diagnose {
namespace {

constexpr std::size_t most_totals = 100;

std::vector<Total> longest_first(const std::map<std::uint32_t, Total>& by_name) {
  std::vector<Total> totals;
  for (const auto& [name, total] : by_name) totals.push_back(total);
  std::ranges::stable_sort(totals, std::greater{}, &Total::ns);
  totals.resize(std::min(totals.size(), most_totals));
  return totals;
}

void add_totals(const Trace& trace, TraceSummary& summary) {
  const auto work = work_by_launch(trace);
  std::map<std::uint32_t, Total> copies, calls, ranges;
  for (const auto& activity : trace.activities) {
    if (activity.kind == Activity::Kind::kernel) continue;
    const bool is_range = activity.kind == Activity::Kind::range;
    auto& total = (is_range ? ranges : activity.on_gpu() ? copies : calls)[activity.name];
    if (total.count++ == 0) total.name = trace.name_of(activity);
    total.bytes += static_cast<double>(activity.bytes);
    const auto inside =
        is_range ? launched_inside(work, activity) : std::span<const Activity* const>();
    total.ns += is_range ? covered_ns(Activities(inside.begin(), inside.end())) : activity.ns();
  }
  summary.copies = longest_first(copies);
  summary.calls = longest_first(calls);
  summary.ranges = longest_first(ranges);
}

void find_overlap(const Trace& trace, TraceSummary& summary) {
  Activities kernels, transfers;
  double bytes = 0;
  double pageable = 0;
  for (const auto& activity : trace.activities) {
    if (activity.kind == Activity::Kind::kernel) kernels.push_back(&activity);
    if (activity.kind != Activity::Kind::copy ||
        (trace.name_of(activity) != copy_to_device && trace.name_of(activity) != copy_to_host))
      continue;
    transfers.push_back(&activity);
    bytes += static_cast<double>(activity.bytes);
    if (activity.pageable) pageable += activity.ns();
  }
  summary.kernel_ns = covered_ns(kernels);
  summary.transfer_ns = covered_ns(transfers);
  append(kernels, transfers);
  summary.overlap_ns = summary.kernel_ns + summary.transfer_ns - covered_ns(std::move(kernels));
  // A copy can hide only behind a kernel that has none beside it yet.
  const double alone = summary.transfer_ns - summary.overlap_ns;
  const double gain = std::min(alone, summary.kernel_ns - summary.overlap_ns);
  if (alone < 0.01 * summary.span_ns || alone < summary.transfer_ns / 4 || gain <= 0) return;
  summary.fixes.push_back(
      {"copy_could_overlap",
       fmt::format("copies between the host and the GPU ({}) take {}, {:.0f}% of it with no kernel "
                   "beside them",
                   format_bytes(bytes), format_time(summary.transfer_ns),
                   100 * alone / summary.transfer_ns),
       fmt::format("overlap them with kernels: {}cudaMemcpyAsync on a stream of their own",
                   pageable > summary.transfer_ns / 2 ? "pin the host memory, and use " : "use "),
       100 * gain / summary.span_ns});
}

}  // namespace

void crop(Trace& trace, const Activities& work) {
  auto from = std::numeric_limits<std::int64_t>::max();
  std::int64_t to = 0;
  for (const auto* item : work) {
    from = std::min(from, item->launched_ns);
    to = std::max(to, item->end_ns);
  }
  std::erase_if(trace.activities, [&](const Activity& each) {
    return each.start_ns >= to || (each.on_gpu() ? each.launched_ns : each.end_ns) < from;
  });
}

TraceSummary summarise(const Trace& trace, const std::vector<KernelGroup>& groups,
                       std::int64_t cc) {
  TraceSummary summary;
  for (const auto& group : groups) {
    if (summary.kernels.size() == most_totals) break;
    auto& total = summary.kernels.emplace_back(
        Total{group.launch.kernel, group.count, group.total_ns, 0, group.launch});
    total.launch->kernel.clear();
    if (group.busy_ns < group.total_ns - 1) total.busy_ns = std::round(group.busy_ns);
    if (const auto occupancy = occupancy_of(group.launch, cc))
      total.occupancy_pct = occupancy->theoretical_pct;
  }
  add_totals(trace, summary);
  find_gaps(trace, summary);
  find_overlap(trace, summary);
  std::ranges::stable_sort(summary.fixes, std::greater{}, &Finding::share_pct);
  for (auto& fix : summary.fixes) fix.share_pct = round_digits(fix.share_pct, 2);
  return summary;
}

}  // namespace gpubench::diagnose
