#pragma once

#include "worker/device.hpp"

namespace gpubench::worker::cuda {

/// Loads a fresh instance of a program's cubin, which lives as long as the launch does.
Kernels load_kernels(const BuiltProgram& program, const std::vector<void*>& buffers);

}  // namespace gpubench::worker::cuda
