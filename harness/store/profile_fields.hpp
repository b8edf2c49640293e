#pragma once

#include <sstream>

#include "model/profile.hpp"
#include "store/diagnosis_fields.hpp"
#include "store/shared_fields.hpp"

namespace gpubench::store {

/// A stored timeline keeps this many activities; the summary is of all.
inline constexpr std::size_t most_stored_activities = 50'000;

/// Visits an activity's numbers in the order of a stored row.
void each_number(auto& v, const auto& visit) {
  std::apply(
      [&](auto&... number) { (visit(number), ...); },
      std::tie(v.name, v.start_ns, v.end_ns, v.launched_ns, v.process, v.lane, v.correlation,
               v.bytes, v.grid[0], v.grid[1], v.grid[2], v.block[0], v.block[1], v.block[2],
               v.registers, v.static_shared_bytes, v.dynamic_shared_bytes, v.in_graph, v.pageable));
}

inline void fields(Writer& field, Trace& v) {
  Strings rows;
  for (const auto& activity : v.activities) {
    if (rows.size() == most_stored_activities) break;
    auto& row = rows.emplace_back(name_of(activity.kind));
    each_number(activity, [&](auto number) { row += " " + std::to_string(number); });
  }
  field("names", v.names);
  field("activities", rows);
  field("omitted", v.omitted + std::ssize(v.activities) - std::ssize(rows));
}

inline void fields(Reader& field, Trace& v) {
  Strings rows;
  field("names", v.names);
  field("activities", rows);
  field("omitted", v.omitted);
  for (const auto& row : rows) {
    std::istringstream in(row);
    std::string word;
    in >> word;
    auto& activity = v.activities.emplace_back();
    each_number(activity, [&](auto& number) { in >> number; });
    const auto kind = parse_enum<Activity::Kind>(word);
    if (!in || !kind || activity.name >= v.names.size() || activity.start_ns < 0 ||
        activity.end_ns < activity.start_ns)
      throw FieldError("has a damaged row: " + row.substr(0, 100));
    activity.kind = *kind;
  }
}

void fields(auto& field, Total& v) {
  field("name", v.name);
  field("count", v.count);
  field("ns", v.ns);
  field("bytes", v.bytes);
  field("launch", v.launch);
  field("occupancy_pct", v.occupancy_pct);
  field("busy_ns", v.busy_ns);
}

void fields(auto& field, Gap& v) {
  field("at_ns", v.at_ns);
  field("ns", v.ns);
  field("cause", v.cause);
  field("detail", v.detail);
}

void fields(auto& field, TraceSummary& v) {
  field("span_ns", v.span_ns);
  field("busy_ns", v.busy_ns);
  field("kernel_ns", v.kernel_ns);
  field("transfer_ns", v.transfer_ns);
  field("overlap_ns", v.overlap_ns);
  field("kernels", v.kernels);
  field("copies", v.copies);
  field("calls", v.calls);
  field("ranges", v.ranges);
  field("gaps", v.gaps);
  field("idle", v.idle);
  field("fixes", v.fixes);
}

void fields(auto& field, Instruction& v) {
  field("offset", v.offset, Presence::always);
  field("callee", v.callee);
  field("text", v.text);
  field("file", v.file);
  field("line", v.line);
  field("counts", v.counts);
  field("stalls", v.stalls);
}

void fields(auto& field, SourceLine& v) {
  field("file", v.file);
  field("line", v.line);
  field("text", v.text);
  field("counts", v.counts);
  field("stalls", v.stalls);
  field("instructions", v.instructions);
  field("edited", v.edited);
}

void fields(auto& field, KernelListing& v) {
  field("kernel", v.kernel);
  field("lines", v.lines);
  field("fixes", v.fixes);
  field("notes", v.notes);
}

void fields(auto& field, Profile& v) {
  field("engine", v.engine);
  field("summary", v.summary);
  field("timeline", v.timeline);
  field("listings", v.listings);
}

void fields(auto& field, GpuSample& v) {
  field("time_s", v.time_s, Presence::always);
  field("gpu", v.gpu);
  field("values", v.values);
}

}  // namespace gpubench::store
