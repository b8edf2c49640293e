#pragma once

#include <string>

#include "model/device_info.hpp"

namespace gpubench::worker::cuda {

/// The CUDA index of the GPU with this index, UUID or start of a UUID; throws `NoDevice`.
int find_gpu(const std::string& selector);
/// What a GPU is.
DeviceInfo identify(int index);

}  // namespace gpubench::worker::cuda
