#include "smi/mps.hpp"

#include "util/environment.hpp"
#include "util/files.hpp"

namespace gpubench::smi {

bool is_mps_running() {
  const auto folder = env("CUDA_MPS_PIPE_DIRECTORY");
  std::error_code ignored;
  return fs::exists(fs::path(folder.empty() ? "/tmp/nvidia-mps" : folder) / "control", ignored);
}

}  // namespace gpubench::smi
