#include "diagnose/unselected.hpp"

#include <algorithm>
#include <numeric>

#include "stats/summary.hpp"
#include "util/spans.hpp"

namespace gpubench::diagnose {
namespace {

/// From the first start to the last end, without the few longest gaps. A program loads its data or
/// compiles in those. The work is in the order of its starts, as for the next.
double span_without_pauses_ns(const Activities& work) {
  constexpr std::size_t pauses = 3;
  stats::Values gaps;
  auto reached = work.at(0)->start_ns;
  for (const auto* each : work) {
    if (each->start_ns > reached) gaps.push_back(static_cast<double>(each->start_ns - reached));
    reached = std::max(reached, each->end_ns);
  }
  std::ranges::sort(gaps, std::greater{});
  gaps.resize(std::min(gaps.size(), pauses));
  return static_cast<double>(reached - work[0]->start_ns) -
         std::accumulate(gaps.begin(), gaps.end(), 0.0);
}

/// The time in which the middle of some work runs. Setting up and checking lie outside it.
double stretch_ns(const Activities& work) {
  double all_ns = 0;
  for (const auto* each : work) all_ns += each->ns();
  const auto reaching = [&](double share) {
    double ns = 0;
    return *std::find_if(work.begin(), work.end() - 1, [&](const Activity* each) {
      return (ns += each->ns()) >= share * all_ns;
    });
  };
  return static_cast<double>(reaching(0.9)->end_ns - reaching(0.1)->start_ns);
}

/// The part after a span of the first wait that outlasts it. A host function in the stream has no
/// record, and shows only in this.
std::optional<Activity> wait_after(const Trace& trace, const Activity& span) {
  auto wait = std::ranges::upper_bound(
      trace.waits, std::pair(span.process, span.end_ns), {},
      [](const Activity& each) { return std::pair(each.process, each.start_ns); });
  if (wait != trace.waits.begin() && wait[-1].process == span.process &&
      wait[-1].end_ns > span.end_ns)
    --wait;
  if (wait == trace.waits.end() || wait->process != span.process) return std::nullopt;
  return Activity{.start_ns = std::max(wait->start_ns, span.end_ns), .end_ns = wait->end_ns};
}

/// The time that a range's instances cover, each from when the GPU has done the work from before it
/// until its own has ended. While the host runs ahead, that is their period.
double covered_by_ranges_ns(const Trace& trace, const Activities& instances,
                            const Activities& work) {
  // By launch, when all earlier work of its process has ended.
  std::vector<std::int64_t> ready_ns(work.size());
  for (std::size_t i = 1; i < work.size(); ++i) {
    if (work[i]->process == work[i - 1]->process)
      ready_ns[i] = std::max(ready_ns[i - 1], work[i - 1]->end_ns);
  }
  std::vector<Activity> spans;
  for (const auto* range : instances) {
    auto& span = spans.emplace_back(*range);
    const auto inside = launched_inside(work, *range);
    if (inside.empty()) continue;
    for (const auto* each : inside) span.end_ns = std::max(span.end_ns, each->end_ns);
    const auto first = static_cast<std::size_t>(inside.data() - work.data());
    span.start_ns = std::clamp(ready_ns[first], span.start_ns, span.end_ns);
    // A wait that other work prolongs is not the instance's.
    const auto next = first + inside.size();
    const auto wait = wait_after(trace, span);
    if (wait && ready_ns[first] <= span.end_ns &&
        (next == work.size() || work[next]->process != span.process ||
         work[next]->start_ns >= wait->end_ns))
      spans.push_back(*wait);
  }
  Activities all;
  for (const auto& span : spans) all.push_back(&span);
  return covered_ns(std::move(all));
}

/// Of the work that is not selected, that within a few launches of some that is. Launches of one
/// kernel in a row count as one.
Makeup work_beside(const Trace& trace, const Activities& work, Activities selected,
                   double operations) {
  constexpr std::size_t reach = 4;
  std::ranges::sort(selected);
  std::vector<std::pair<const Activity*, std::size_t>> others;
  std::vector<bool> is_near(work.size() + reach + 1);
  std::size_t place = 0;
  for (std::size_t i = 0; i < work.size(); ++i) {
    if (i > 0 && work[i]->name != work[i - 1]->name) ++place;
    if (std::ranges::binary_search(selected, work[i])) {
      for (auto near = place - std::min(place, reach); near <= place + reach; ++near)
        is_near[near] = true;
    } else {
      others.emplace_back(work[i], place);
    }
  }
  Activities beside;
  double others_ns = 0;
  for (const auto& [each, its_place] : others) {
    others_ns += each->ns();
    if (is_near[its_place]) beside.push_back(each);
  }
  auto makeup = makeup_of(trace, beside, operations);
  makeup.busy_ns = round_digits(others_ns / operations, 5);
  return makeup;
}

/// A benchmark waits, or prepares its data, between its operations and seldom within one.
double count_bursts(const Trace& trace, const Activities& work, Activities selected) {
  std::ranges::sort(selected);
  std::vector<std::tuple<std::uint32_t, std::uint32_t, bool>> calls;
  for (const auto* each : work)
    calls.emplace_back(each->process, each->correlation,
                       std::ranges::binary_search(selected, each));
  for (const auto& wait : trace.waits) calls.emplace_back(wait.process, wait.correlation, false);
  std::ranges::sort(calls);
  double bursts = 0;
  bool is_inside = false;
  for (const auto& [process, correlation, is_selected] : calls) {
    if (is_selected && !is_inside) ++bursts;
    is_inside = is_selected;
  }
  return bursts;
}

/// Leaves out the warm-up that is skipped. What belongs to an operation that is often repeated
/// comes between its launches too, so then neither the set-up nor a final check is kept.
Activities without_ends(Activities work, const WorkFilter& filter, const Selected& selected,
                        std::size_t repeats) {
  constexpr std::size_t least_repeats = 10;
  const auto ends = std::ranges::minmax(selected.work, {}, &Activity::start_ns);
  std::erase_if(work, [&](const Activity* each) {
    return ((repeats >= least_repeats || filter.skip > 0) && each->start_ns < ends.min->start_ns) ||
           (repeats >= least_repeats && each->start_ns > ends.max->start_ns);
  });
  return work;
}

CrossChecks of_kernels(const Trace& trace, const WorkFilter& filter, const Selected& selected,
                       double operations) {
  auto work = work_by_launch(trace);
  auto by_start = selected.work;
  std::ranges::sort(by_start, {}, &Activity::start_ns);
  CrossChecks checks{.span_ns = round_digits(span_without_pauses_ns(by_start) / operations, 3),
                     .stretch_ns = round_digits(stretch_ns(by_start) / operations, 3),
                     .unskipped_ns = filter.skip > 0 ? round_digits(covered_ns(work), 3) : 0,
                     .bursts = count_bursts(trace, work, selected.work)};
  work = without_ends(std::move(work), filter, selected,
                      filter.kernels.empty() ? 1 : selected.work.size());
  checks.busy_ns = round_digits(covered_ns(work) / operations, 3);
  if (!filter.kernels.empty()) checks.beside = work_beside(trace, work, selected.work, operations);
  return checks;
}

CrossChecks of_range(const Trace& trace, const WorkFilter& filter, const Selected& selected,
                     double operations) {
  const auto work = work_by_launch(trace);
  auto instances = instances_of(trace, filter);
  const auto beside =
      work_beside(trace, without_ends(work, filter, selected, instances.size()), selected.work,
                  operations * static_cast<double>(instances.size()));
  // The first may compile or load.
  if (instances.size() > 1 && filter.skip == 0) instances.erase(instances.begin());
  Activities inside;
  for (const auto* range : instances)
    std::ranges::copy(launched_inside(work, *range), std::back_inserter(inside));
  const double all_ns = covered_ns(std::move(inside));
  operations *= static_cast<double>(instances.size());
  return {.busy_ns = round_digits(all_ns / operations, 3),
          .span_ns = round_digits(covered_by_ranges_ns(trace, instances, work) / operations, 3),
          .instances_ns = round_digits(all_ns, 3),
          .beside = beside};
}

}  // namespace

CrossChecks cross_checks_of(const Trace& trace, const WorkFilter& filter, const Selected& selected,
                            double operations) {
  return (filter.range.empty() ? of_kernels : of_range)(trace, filter, selected, operations);
}

}  // namespace gpubench::diagnose
