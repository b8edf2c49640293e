#pragma once

#include <span>

#include "model/job.hpp"
#include "model/trace.hpp"

namespace gpubench::diagnose {

/// Some of a trace's activities.
using Activities = std::vector<const Activity*>;

/// The part of a trace that is measured.
struct Selected {
  Activities work;     ///< In the order of launching.
  double time_ns = 0;  ///< Of one operation.
  std::int64_t launches = 0;
  double work_each_operation = 0;   ///< The selected kernels, copies and memsets.
  std::vector<KernelGroup> groups;  ///< Longest first.
  Strings notes;
  std::string unseen;  ///< Why the time lacks some of the work; empty if it has all.
  Makeup makeup;
};

/// Applies a filter. The time is that of the kernels over `operations` or, with a range, the median
/// of its instances. A filter that leaves nothing is an `Error` that says what the trace has.
Selected select_work(const Trace& trace, const WorkFilter& filter, double operations);

/// The instances of the filter's range, after those that it skips.
Activities instances_of(const Trace& trace, const WorkFilter& filter);

/// What some work consists of, for each of so many operations. The caller knows the busy time.
Makeup makeup_of(const Trace& trace, const Activities& work, double operations);

/// The most device memory that the program holds at once or, with a range, that an instance does.
double peak_memory_of(const Trace& trace, const WorkFilter& filter);

/// All GPU work, by process and then by the time of its launch.
Activities work_by_launch(const Trace& trace);
/// The part of such a list that a range's process launched while it was open, on any thread.
std::span<const Activity* const> launched_inside(const Activities& work, const Activity& range);

/// These groups, with the launches and the time that they have inside a range's instances.
std::vector<KernelGroup> kernels_in_range(const Trace& trace, const std::string& range,
                                          std::vector<KernelGroup> groups);

/// The share of the time that the counted kernels must have, to speak for all.
inline constexpr double least_counted_share = 0.9;

/// One reading for all groups, from that of one launch of each: counts add up, and the others are
/// weighted by time. Counts need every group, and the others `least_counted_share`.
CounterReading combine_readings(const std::vector<KernelGroup>& groups,
                                const std::vector<std::optional<CounterReading>>& readings);

}  // namespace gpubench::diagnose
