#pragma once

#include <cstdint>
#include <string>

#include "core/enums.hpp"

namespace gpubench {

enum class DeviceKind { cuda, host };
constexpr auto enum_names(DeviceKind) { return std::array{"cuda", "host"}; }

/// What measured a result.
struct DeviceInfo {
  DeviceKind kind = DeviceKind::cuda;
  std::string name;
  std::string key;  ///< The model, as the name of its baselines' folder.
  std::string uuid;
  std::string driver;
  std::string toolkit;
  std::int64_t cc = 0;  ///< Compute capability: 90 for 9.0; 0 on the host.
  std::int64_t sm_count = 0;
  std::int64_t l2_bytes = 0;
  std::int64_t memory_bytes = 0;
  double peak_gib_s = 0;
  std::string unknown;  ///< Stored fields that this release does not know, as JSON.
};

}  // namespace gpubench
