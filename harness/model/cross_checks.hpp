#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpubench {

/// Rough times of one operation that include what its timing method leaves out; 0 where one was not
/// taken. They are never gated, but an equal time proves nothing if one has grown manifold.
struct CrossChecks {
  double loop_ns = 0;   ///< The host's clock, for plain calls back to back, with all streams.
  double alone_ns = 0;  ///< The same, for one call on an idle GPU.
  double fresh_ns = 0;  ///< The same, for a call on data that it has not seen.
  double first_ns = 0;  ///< The GPU's busy time in the very first operation.
  double busy_ns = 0;   ///< The same in a later one, with all its kernels, copies and memsets.
  double span_ns = 0;   ///< Of a command, the time that passes, with the GPU's idle time.
  std::string unknown;
};

/// Takes in further readings. A delay can only add to one, so the least is kept.
inline void keep_least(std::optional<CrossChecks>& so_far, const CrossChecks& more) {
  auto& all = so_far ? *so_far : so_far.emplace();
  for (const auto each : {&CrossChecks::loop_ns, &CrossChecks::alone_ns, &CrossChecks::fresh_ns,
                          &CrossChecks::first_ns, &CrossChecks::busy_ns, &CrossChecks::span_ns}) {
    if (more.*each > 0 && (all.*each == 0 || more.*each < all.*each)) all.*each = more.*each;
  }
}

}  // namespace gpubench
