#pragma once

#include <cuda_runtime_api.h>

#include "core/pattern.hpp"

// The harness's own kernels. Each function enqueues one and returns the launch's status.

namespace gpubench::worker::cuda {

/// Shared by the host and the gate kernel, in mapped host memory.
struct GateFlags {
  unsigned open;
  unsigned expired;
};

/// Holds the stream until the host opens the gate; at the deadline it gives up and says so.
cudaError_t enqueue_gate(volatile GateFlags* flags, std::uint64_t deadline_ns, cudaStream_t stream);
/// Adds the checksum of some memory to `sum`.
cudaError_t enqueue_digest(const void* data, std::size_t bytes, std::uint64_t* sum,
                           cudaStream_t stream);
/// Writes a pattern.
cudaError_t enqueue_fill(void* data, std::size_t count, const Pattern& pattern,
                         cudaStream_t stream);

}  // namespace gpubench::worker::cuda
