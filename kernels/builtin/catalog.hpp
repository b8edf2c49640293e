#pragma once

#include <string>
#include <vector>

#include "model/buffer.hpp"
#include "model/builtin.hpp"
#include "model/work.hpp"

namespace gpubench::builtin {

/// What a spec must know of a built-in workload.
struct Entry {
  std::string parameter;  ///< The name of its one number; empty if it has none.
  std::int64_t least;
  std::int64_t most;
  bool has_cpu_implementation;
};

/// The entry of a workload.
const Entry& entry(BuiltinKind kind);
/// Changes whenever the source of a built-in workload does.
std::string source_hash();
/// The buffers that it needs, in the order that it takes them.
std::vector<Buffer> buffers(const Builtin& builtin);
/// The bytes that one operation reads and writes, and its floating-point operations.
Work work(const Builtin& builtin, std::int64_t sm_count);

}  // namespace gpubench::builtin
