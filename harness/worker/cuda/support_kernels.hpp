#pragma once

#include <cuda_runtime_api.h>

#include "model/pattern.hpp"

// The harness's own kernels. Each function enqueues one and returns the launch's status.

namespace gpubench::worker::cuda {

/// Both clocks of one SM, read together.
struct Stamp {
  std::uint64_t cycles;
  std::uint64_t ns;
};

/// Shared by the host and the kernels below, in mapped host memory.
struct BlockerFlags {
  unsigned open;
  unsigned expired;
  Stamp start;  ///< When the blocking kernel opened.
  Stamp stop;
  std::uint64_t longest_gap_ns;
  float canary_mhz;
};

/// Holds the stream until the host opens the blocking kernel; at the deadline it gives up and says
/// so.
cudaError_t enqueue_blocker(volatile BlockerFlags* flags, std::uint64_t deadline_ns,
                            cudaStream_t stream);
/// Writes `stop` on the SM that the blocking kernel ran on, as each SM counts its own cycles.
cudaError_t enqueue_stamp(volatile BlockerFlags* flags, int sm_count, cudaStream_t stream);
/// Watches the GPU's clock for a while, and writes the longest step that it saw.
cudaError_t enqueue_canary(volatile BlockerFlags* flags, std::uint64_t watch_ns,
                           cudaStream_t stream);
/// Adds the checksum of some memory to `sum`.
cudaError_t enqueue_digest(const void* data, std::size_t bytes, std::uint64_t* sum,
                           cudaStream_t stream);
/// Writes a pattern.
cudaError_t enqueue_fill(void* data, std::size_t count, const Pattern& pattern,
                         cudaStream_t stream);

}  // namespace gpubench::worker::cuda
