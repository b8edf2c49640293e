#pragma once

#include "model/diagnosis.hpp"
#include "model/metrics.hpp"
#include "model/trace.hpp"

// What `profile` and `monitor` find.

namespace gpubench {

/// A way of looking at a program; `automatic` traces, then counts the hottest kernels.
enum class Engine { automatic, monitor, trace, counters, pc, sass, deep };
constexpr auto enum_names(Engine) {
  return std::array{"auto", "monitor", "trace", "counters", "pc", "sass", "deep"};
}

/// All activities of one name.
struct Total {
  std::string name;
  std::int64_t count = 0;
  double ns = 0;  ///< For a range, the GPU's busy time with work that was launched inside.
  double bytes = 0;
  std::optional<KernelLaunch> launch;
  std::optional<double> occupancy_pct;
  /// Of a kernel that overlaps others, its part of the time in which kernels ran.
  std::optional<double> busy_ns;
  std::string unknown;

  double share_ns() const { return busy_ns.value_or(ns); }
};

/// A time in which the GPU had nothing to do.
struct Gap {
  enum class Cause { host, sync, launch, call };
  double at_ns = 0;  ///< From the start of the span.
  double ns = 0;
  Cause cause = Cause::host;
  std::string detail;
  std::string unknown;
};
constexpr auto enum_names(Gap::Cause) {
  return std::array{"host work", "synchronisation", "launch overhead", "a CUDA call"};
}

/// Where the time of a trace went.
struct TraceSummary {
  double span_ns = 0;  ///< From the first measured work on the GPU to the last.
  double busy_ns = 0;
  double kernel_ns = 0;        ///< In which a kernel ran.
  double transfer_ns = 0;      ///< In which a copy to or from the host ran.
  double overlap_ns = 0;       ///< In which both did.
  std::vector<Total> kernels;  ///< Longest first, as are the other lists.
  std::vector<Total> copies;
  std::vector<Total> calls;
  std::vector<Total> ranges;
  std::vector<Gap> gaps;
  std::vector<Share> idle;  ///< Of the span, by cause.
  std::vector<Finding> fixes;
  std::string unknown;
};

/// One machine instruction, and what was counted and sampled at it.
struct Instruction {
  std::int64_t offset = 0;
  std::string text;  ///< Empty without `nvdisasm`.
  std::string file;
  std::int64_t line = 0;  ///< 0 without line information.
  Metrics counts;         ///< `executed`, `threads`, `sectors`, `ideal_sectors`, `wavefronts`,
                          ///< `ideal_wavefronts`.
  Metrics stalls;         ///< Samples, by reason.
  std::string callee;     ///< The symbol that `offset` counts from, if that is not the kernel.
  std::string unknown;
};

/// Where an instruction is among a kernel and the functions that were compiled apart from it.
struct CodeAddress {
  std::string callee;
  std::int64_t offset = 0;

  auto operator<=>(const CodeAddress&) const = default;
};

/// A line of source with its instructions, and their sums.
struct SourceLine {
  std::string file;
  std::int64_t line = 0;
  std::string text;
  Metrics counts;
  Metrics stalls;
  std::vector<Instruction> instructions;
  bool edited = false;  ///< It is known to differ from the baseline's commit.
  std::string unknown;
};

/// A kernel, line by line.
struct KernelListing {
  std::string kernel;
  std::vector<SourceLine> lines;
  std::vector<Finding> fixes;
  Strings notes;
  std::string unknown;
};

/// What the engines found in one case.
struct Profile {
  Engine engine = Engine::automatic;  ///< The one that ran, after any fallback.
  std::optional<TraceSummary> summary;
  std::optional<Trace> timeline;
  std::vector<KernelListing> listings;
  std::string unknown;
};

/// The readings of one GPU at one moment. What the card does not support is absent.
struct GpuSample {
  double time_s = 0;
  std::int64_t gpu = 0;
  Metrics values;
  std::string unknown;
};

/// The sum of all values.
inline double sum_of(const Metrics& metrics) {
  double sum = 0;
  for (const auto& [name, value] : metrics) sum += value;
  return sum;
}

}  // namespace gpubench
