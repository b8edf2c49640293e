#pragma once

#include <array>
#include <cstdint>
#include <set>

#include "model/kernel_launch.hpp"
#include "model/memory_use.hpp"
#include "util/text.hpp"

namespace gpubench {

/// One thing that a program did, on the GPU or on the host. There may be millions, so it is flat.
struct Activity {
  enum class Kind : std::uint8_t { kernel, copy, memset, sync, call, range };

  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t launched_ns =
      0;  ///< When the host asked for GPU work; its start if that is not known.
  std::int64_t bytes = 0;
  std::uint32_t name = 0;  ///< An index into the trace's names.
  std::uint32_t process = 0;
  std::uint32_t lane = 0;         ///< The stream of GPU work, else the thread.
  std::uint32_t correlation = 0;  ///< Shared by a call and its GPU work; it grows with each call.
  std::uint32_t ordinal = 0;  ///< Of a kernel outside graphs, its earlier launches in its process.
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint16_t, 3> block{};
  std::uint16_t registers = 0;
  Kind kind = Kind::kernel;
  bool in_graph = false;
  bool pageable = false;  ///< A copy's host memory is not pinned.

  bool on_gpu() const { return kind <= Kind::memset; }
  double ns() const { return static_cast<double>(end_ns - start_ns); }
  KernelLaunch launch(const std::string& kernel) const {
    return {kernel,    {grid.begin(), grid.end()}, {block.begin(), block.end()},
            registers, static_shared_bytes,        dynamic_shared_bytes};
  }
};
constexpr auto enum_names(Activity::Kind) {
  return std::array{"kernel", "copy", "memset", "sync", "call", "range"};
}

inline constexpr const char* copy_to_device = "copy to the GPU";
inline constexpr const char* copy_to_host = "copy to the host";

/// What a program and its children did, in the order of the starts.
struct Trace {
  Strings names;
  Strings symbols;  ///< The same names as the GPU knows them; not stored.
  std::vector<Activity> activities;
  std::int64_t omitted = 0;  ///< Activities at the end that a stored trace leaves out.
  /// The names, by index, of kernels that can launch work which has no record; not stored.
  std::set<std::uint32_t> parent_kernels;
  bool is_bracketed = false;        ///< The program marked what to profile; not stored.
  std::vector<MemoryEvent> memory;  ///< If they were asked for; not stored.
  /// The calls that waited for the GPU, by process and start; not stored.
  std::vector<Activity> waits;
  std::string unknown;

  const std::string& name_of(const Activity& activity) const { return names.at(activity.name); }
};

/// Which of a program's work is measured.
struct WorkFilter {
  std::string kernels;    ///< A regular expression; all kernels if empty.
  std::string range;      ///< An NVTX range.
  std::int64_t skip = 0;  ///< Launches, or instances of the range, to leave out first.
};

/// The measured launches of one kernel in one shape.
struct KernelGroup {
  std::string symbol;
  KernelLaunch launch;
  std::int64_t count = 0;
  double total_ns = 0;
  double busy_ns = 0;  ///< Its part of the busy time: kernels that overlap share that time equally.
  double each_operation = 0;  ///< How many of them one operation has.
  /// Of the first, the middle and the last of them; empty if only graphs launch it.
  std::vector<std::int64_t> ordinals;
};

}  // namespace gpubench
