#pragma once

#include <unordered_map>

#include "model/trace.hpp"
#include "util/files.hpp"

// The records that one process of a command writes as it runs. The format is private to a release.

namespace gpubench::store {

/// What a record is. The reader pairs the ends of ranges, and applies the profiler's marks.
enum class Record : std::uint8_t {
  activity,
  range_end,
  launch,  ///< When GPU work was asked for; it stands in for the call.
  profiler_start,
  profiler_stop,
  first_launch,  ///< From here on, a file with no end has lost work.
  name,
  end,            ///< `bytes` is the number of records that were dropped.
  parent_kernel,  ///< Names a kernel that can launch kernels or graphs.
  memory,         ///< `launched_ns` is an address, and `bytes` is 0 for its release.
  wait,           ///< A call that waits for the GPU.
};

/// Appends records to a file. The caller keeps threads apart.
class TraceWriter {
 public:
  explicit TraceWriter(const fs::path& file);

  void add(Record record, Activity activity, std::string_view name = {});
  /// Once a write has failed, nothing more is written, so that the file has no end.
  void flush();

 private:
  void put(Record record, const Activity& activity);

  Descriptor file_;
  std::string pending_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::string key_;
};

/// The trace of all these processes. Of one that called `cudaProfilerStart`, only what it bracketed
/// is kept. Records that were lost are an `Error`.
Trace read_trace(const std::vector<fs::path>& files);

}  // namespace gpubench::store
