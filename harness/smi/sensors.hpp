#pragma once

#include <memory>

#include "model/profile.hpp"

namespace gpubench::smi {

/// Reads one GPU. It never changes a setting.
class Sensor {
 public:
  virtual ~Sensor() = default;
  /// The present readings. Rates and `energy_j` start with the first call.
  virtual Metrics read() = 0;

  std::string name;
  double interval_ns = 0;  ///< Between readings; a short one leaves out what takes long to read.
  Strings notes;           ///< What cannot be read, and why, as far as the user can mend it.
};

/// The GPUs of one vendor.
struct Sensors {
  std::vector<std::unique_ptr<Sensor>> gpus;
  bool installed = false;  ///< The vendor's library is there.
  std::string why_none;
};

/// Through NVML.
Sensors open_nvidia_sensors();
/// Through AMD SMI, or else ROCm SMI.
Sensors open_amd_sensors();

/// The readings that any GPU may have, in the order of a report's columns.
const Strings& sensor_names();

}  // namespace gpubench::smi
