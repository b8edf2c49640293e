#pragma once

#include "model/job.hpp"

// What the program and the library that it injects into a command say to each other. They share a
// folder, which holds the request; each process of the command adds files named by its id.

namespace gpubench {

inline constexpr const char* injection_variable = "GPUBENCH_INJECTION";
inline constexpr const char* injection_request = "request.json";
inline constexpr const char* trace_extension = ".trace";
inline constexpr const char* probe_extension = ".probe";

/// Some successive launches of one kernel.
struct Pick {
  std::string symbol;
  Extent grid;  ///< With `block`, it tells a launch that is not the one that was traced.
  Extent block;
  std::int64_t ordinal = 0;
  std::int64_t count = 1;
};

/// The pick of a group's launches from one of its ordinals on.
inline Pick pick_of(const KernelGroup& group, std::int64_t ordinal, std::int64_t count = 1) {
  return {group.symbol, group.launch.grid, group.launch.block, ordinal, count};
}

/// What the library does.
struct Injection {
  enum class Mode {
    work,      ///< Records kernels, copies and memsets.
    ranges,    ///< Also NVTX ranges, and when each piece of work was launched.
    trace,     ///< Also every API call.
    counters,  ///< Replays the picks under counters.
    pass,      ///< Takes one pass of counters over the picks, and keeps it for the next run.
    pc,
    sass,
  };
  Mode mode = Mode::work;
  std::vector<Pick> picks;
  CounterSettings counters;
  std::int64_t pass = 0;

  bool records() const { return mode <= Mode::trace; }
};
constexpr auto enum_names(Injection::Mode) {
  return std::array{"work", "ranges", "trace", "counters", "pass", "pc", "sass"};
}

/// What one picked launch gave.
struct ProbeResult {
  std::int64_t pick = -1;  ///< -1 for a fault of the whole process.
  std::optional<CounterProblem> fault;
  std::optional<CounterReading> counters;  ///< Absent while passes remain.
  std::vector<Instruction> instructions;
  std::string cubin;  ///< The name of its file in the folder.
};

}  // namespace gpubench
