#include "diagnose/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/counter_sets.hpp"
#include "stats/summary.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"
#include "util/regex.hpp"
#include "util/spans.hpp"

namespace gpubench::diagnose {
namespace {

/// Says what was sought in vain, and the first few names that the trace has of that kind.
[[noreturn]] void fail_to_find(const Trace& trace, Activity::Kind kind, const std::string& what) {
  constexpr std::size_t most = 8;
  Strings names;
  for (const auto& activity : trace.activities) {
    if (activity.kind == kind && names.size() < most)
      add_unique(names, trace.name_of(activity).substr(0, 80));
  }
  throw Error(what + (names.empty() ? "" : "; it has " + join(names, ", ")));
}

std::vector<KernelGroup> group_kernels(const Trace& trace, const Activities& work,
                                       double operations) {
  const auto shape_of = [](const Activity& kernel) {
    return std::tuple(kernel.name, kernel.grid, kernel.block, kernel.registers,
                      kernel.static_shared_bytes, kernel.dynamic_shared_bytes);
  };
  std::map<decltype(shape_of({})), KernelGroup> by_shape;
  Activities kernels;
  std::ranges::copy_if(work, std::back_inserter(kernels),
                       [](const Activity* each) { return each->kind == Activity::Kind::kernel; });
  const auto shares = shares_ns(kernels);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto* kernel = kernels[i];
    auto& group = by_shape[shape_of(*kernel)];
    group.busy_ns += shares[i];
    if (group.count++ == 0) {
      group.symbol = trace.symbols.at(kernel->name);
      group.launch = kernel->launch(trace.name_of(*kernel));
    }
    if (!kernel->in_graph) group.ordinals.push_back(kernel->ordinal);
    group.total_ns += kernel->ns();
  }
  std::vector<KernelGroup> groups;
  for (auto& [shape, group] : by_shape) {
    group.each_operation = static_cast<double>(group.count) / operations;
    if (const auto all = std::exchange(group.ordinals, {}); !all.empty()) {
      for (const auto ordinal : {all.front(), all[all.size() / 2], all.back()})
        add_unique(group.ordinals, ordinal);
    }
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater{}, &KernelGroup::busy_ns);
  return groups;
}

/// Narrows the work to the range's instances, and returns the GPU's time in each.
stats::Values keep_ranges(const Trace& trace, const WorkFilter& filter, Activities& work) {
  stats::Values times;
  Activities kept;
  for (const auto* range : instances_of(trace, filter)) {
    const auto inside = launched_inside(work, *range);
    times.push_back(covered_ns(Activities(inside.begin(), inside.end())));
    kept.insert(kept.end(), inside.begin(), inside.end());
  }
  if (times.empty()) {
    const auto instances = instances_of(trace, {.range = filter.range}).size();
    if (instances == 0)
      fail_to_find(trace, Activity::Kind::range,
                   fmt::format("the command closes no NVTX range '{}'", filter.range));
    throw Error(fmt::format("the range '{}' has {}, and the launch skip leaves out {}",
                            filter.range, count_of(instances, "instance"), filter.skip));
  }
  if (stats::median(times) == 0)
    throw Error(fmt::format("most instances of the range '{}' launch no matching work on the GPU",
                            filter.range));
  work = std::move(kept);
  return times;
}

}  // namespace

Activities instances_of(const Trace& trace, const WorkFilter& filter) {
  Activities instances;
  std::int64_t seen = 0;
  for (const auto& each : trace.activities) {
    if (each.kind == Activity::Kind::range && trace.name_of(each) == filter.range &&
        ++seen > filter.skip)
      instances.push_back(&each);
  }
  return instances;
}

Makeup makeup_of(const Trace& trace, const Activities& work, double operations) {
  // There may be millions, so they are added up before their names are looked at.
  std::map<std::pair<Activity::Kind, std::uint32_t>, std::pair<double, double>> sums;
  for (const auto* each : work) {
    auto& [count, ns] = sums[{each->kind, each->name}];
    ++count;
    ns += each->ns();
  }
  Makeup makeup;
  for (const auto& [key, sum] : sums)
    makeup.add(key.first, key.first == Activity::Kind::kernel ? trace.names.at(key.second) : "",
               sum.first / operations, round_digits(sum.second / operations, 7));
  return makeup;
}

Activities work_by_launch(const Trace& trace) {
  Activities work;
  for (const auto& activity : trace.activities) {
    if (activity.on_gpu()) work.push_back(&activity);
  }
  std::ranges::stable_sort(
      work, {}, [](const Activity* each) { return std::pair(each->process, each->launched_ns); });
  return work;
}

std::span<const Activity* const> launched_inside(const Activities& work, const Activity& range) {
  const auto key = [](const Activity* each) { return std::pair(each->process, each->launched_ns); };
  return {std::ranges::lower_bound(work, std::pair(range.process, range.start_ns), {}, key),
          std::ranges::upper_bound(work, std::pair(range.process, range.end_ns), {}, key)};
}

double peak_memory_of(const Trace& trace, const WorkFilter& filter) {
  if (filter.range.empty()) return static_cast<double>(peak_bytes(trace.memory));
  auto events = trace.memory;
  const auto key = [](const MemoryEvent& event) { return std::pair(event.process, event.ns); };
  std::ranges::stable_sort(events, {}, key);
  std::int64_t most = 0;
  for (const auto* range : instances_of(trace, filter)) {
    most = std::max(
        most,
        peak_bytes(
            {std::ranges::lower_bound(events, std::pair(range->process, range->start_ns), {}, key),
             std::ranges::upper_bound(events, std::pair(range->process, range->end_ns), {}, key)}));
  }
  return static_cast<double>(most);
}

Selected select_work(const Trace& trace, const WorkFilter& filter, double operations) {
  Selected selected{work_by_launch(trace)};
  auto& work = selected.work;
  if (work.empty()) throw Error("the command put no work on the GPU");
  if (filter.range.empty() || !filter.kernels.empty()) {
    const Regex pattern(filter.kernels);
    std::vector<bool> matches;
    for (const auto& name : trace.names) matches.push_back(pattern.is_in(name));
    std::erase_if(work, [&](const Activity* each) {
      return each->kind != Activity::Kind::kernel || !matches[each->name];
    });
    if (work.empty()) {
      fail_to_find(
          trace, Activity::Kind::kernel,
          filter.kernels.empty()
              ? "the command launches no kernel"
              : fmt::format("the command launches no kernel that matches '{}'", filter.kernels));
    }
  }
  if (filter.range.empty()) {
    if (std::ssize(work) <= filter.skip)
      throw Error(fmt::format("the launch skip leaves out {}, and only {} match", filter.skip,
                              work.size()));
    std::ranges::stable_sort(work, {}, &Activity::launched_ns);
    work.erase(work.begin(), work.begin() + filter.skip);
    for (const auto* kernel : work) selected.time_ns += kernel->ns() / operations;
    if (const double busy = covered_ns(work) / operations; selected.time_ns > 1.02 * busy)
      selected.notes.push_back(
          fmt::format("kernels overlap: their times add up to {}, but they keep the GPU busy for "
                      "{}; a 'range' is timed by its busy time",
                      format_time(selected.time_ns), format_time(busy)));
  } else {
    const auto times = keep_ranges(trace, filter, work);
    selected.time_ns = stats::median(times) / operations;
    operations *= static_cast<double>(times.size());
  }
  selected.groups = group_kernels(trace, work, operations);
  selected.work_each_operation = static_cast<double>(work.size()) / operations;
  for (const auto& group : selected.groups) selected.launches += group.count;
  selected.makeup = makeup_of(trace, work, operations);
  // The time of a command is never that of the gaps.
  selected.makeup.busy_ns = selected.time_ns;
  const auto parent = std::ranges::find_if(
      work, [&](const Activity* each) { return trace.parent_kernels.contains(each->name); });
  if (parent != work.end())
    selected.unseen = fmt::format(
        "the kernel {} launches child kernels or graphs, whose time CUPTI does not record",
        trace.name_of(**parent));
  return selected;
}

std::vector<KernelGroup> kernels_in_range(const Trace& trace, const std::string& range,
                                          std::vector<KernelGroup> groups) {
  const auto work = work_by_launch(trace);
  Activities inside;
  double instances = 0;
  for (const auto& each : trace.activities) {
    if (each.kind != Activity::Kind::range || trace.name_of(each) != range) continue;
    std::ranges::copy(launched_inside(work, each), std::back_inserter(inside));
    ++instances;
  }
  const auto found = group_kernels(trace, inside, instances);
  for (auto& group : groups) {
    const auto same = std::ranges::find(found, group.launch, &KernelGroup::launch);
    group = same != found.end() ? *same : KernelGroup{};
  }
  return groups;
}

CounterReading combine_readings(const std::vector<KernelGroup>& groups,
                                const std::vector<std::optional<CounterReading>>& readings) {
  CounterReading all;
  Metrics weights;
  std::map<std::string, std::size_t> readers;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (!readings[i]) continue;
    all.passes = std::max(all.passes, readings[i]->passes);
    for (const auto& problem : readings[i]->problems) add_unique(all.problems, problem);
    for (const auto& [metric, value] : readings[i]->values) {
      all.values[metric] +=
          value * (is_count(metric) ? groups[i].each_operation : groups[i].total_ns);
      weights[metric] += groups[i].total_ns;
      ++readers[metric];
    }
  }
  double all_ns = 0;
  for (const auto& group : groups) all_ns += group.total_ns;
  for (const auto& [metric, weight] : weights) {
    if (is_count(metric) ? readers[metric] == groups.size()
                         : weight >= least_counted_share * all_ns) {
      if (!is_count(metric))
        all.values[metric] = round_digits(all.values[metric] / std::max(weight, 1.0), 6);
      continue;
    }
    all.values.erase(metric);
    add_unique(
        all.problems,
        {CounterFault::collection,
         fmt::format("{} were left out, as only {} of {} kernels and shapes could be replayed; "
                     "narrow 'kernels' to a few that no graph launches",
                     is_count(metric) ? "counts" : "percentages", readers[metric], groups.size())});
  }
  return all;
}

}  // namespace gpubench::diagnose
