#pragma once

#include <functional>

#include "smi/sensors.hpp"

namespace gpubench::commands {

/// All GPUs of the machine, of any vendor.
class Monitor {
 public:
  /// With no GPU, an `Error` that says what was tried.
  explicit Monitor(bool skip_without_gpu);

  Strings names() const;
  /// The readings that a report should have columns for.
  Strings columns() const;
  /// What cannot be read, and why.
  Strings notes() const;
  /// Reads every GPU each interval, until the count, the duration or an interrupt ends it.
  void watch(double interval_ns, std::optional<std::int64_t> count,
             std::optional<double> duration_ns,
             const std::function<void(const std::vector<GpuSample>&)>& take);

 private:
  std::vector<std::unique_ptr<smi::Sensor>> gpus_;
  bool has_amd_ = false;
};

}  // namespace gpubench::commands
