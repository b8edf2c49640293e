#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "model/builtin.hpp"

namespace gpubench::builtin {

/// Enqueues one operation, over the buffers that the catalog lists.
cudaError_t enqueue_on_gpu(const Builtin& builtin, const std::vector<void*>& buffers, int sm_count,
                           cudaStream_t stream);

}  // namespace gpubench::builtin
