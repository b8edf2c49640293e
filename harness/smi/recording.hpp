#pragma once

#include <thread>

#include "smi/sensors.hpp"

namespace gpubench::smi {

/// Reads a GPU from a thread of its own, ten times a second at first, and less often in a long run.
class Recording {
 public:
  explicit Recording(const std::string& uuid);
  /// The samples; none without NVML.
  std::vector<GpuSample> stop();

 private:
  std::vector<GpuSample> samples_;
  std::jthread thread_;
};

}  // namespace gpubench::smi
