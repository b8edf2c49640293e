#include "worker/device.hpp"

namespace gpubench::worker {

std::unique_ptr<Device> open_cuda_device(const std::string& /*selector*/) {
  throw NoDevice("this gpubench was built without a CUDA toolkit");
}

}  // namespace gpubench::worker
