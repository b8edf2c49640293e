#pragma once

#include <memory>

#include "core/results.hpp"

namespace gpubench::smi {

/// Reads one GPU through NVML, which is loaded at run time. It never changes a setting.
class Nvml {
 public:
  /// Null if there is no NVML, or it does not know the GPU. Going by UUID finds the right one
  /// whatever `CUDA_VISIBLE_DEVICES` says.
  static std::unique_ptr<Nvml> open(const std::string& uuid);

  /// The present readings; what the card does not support stays zero.
  Telemetry read() const;
  /// The ids of the processes that compute on it. In a container those outside it do not show.
  std::vector<unsigned> processes() const;

 private:
  Nvml(void* library, void* device) : library_(library), device_(device) {}

  void* library_;
  void* device_;
};

/// The words for the limits in NVML's mask of clock events. Idle clocks are not one.
Strings throttle_reasons(unsigned long long mask);

}  // namespace gpubench::smi
