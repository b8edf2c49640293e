#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/enums.hpp"

namespace gpubench {

enum class DeviceKind { cuda, host };
constexpr auto enum_names(DeviceKind) { return std::array{"cuda", "host"}; }

/// What a device can do. Policy asks this, and never which kind of device it has.
struct Abilities {
  bool run_kernels = false;  ///< It runs CUDA code, and is timed by the methods that a spec names.
  bool trace = false;        ///< It can record what an operation puts on it.
  bool count = false;        ///< It has hardware counters.
  /// It works apart from the host's cores: a run locks and watches it, and may start processes
  /// while it is timed.
  bool work_apart = false;
  double default_threshold_pct = 10;  ///< What its times can be held to, where a spec sets nothing.
};

inline constexpr Abilities gpu_abilities{true, true, true, true, 2};
inline constexpr Abilities host_abilities{};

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
  std::string unknown;                 ///< Stored fields that this release does not know, as JSON.
  std::optional<Abilities> abilities;  ///< As an open device states them; they are not stored.

  /// Of a device that is known only from a file, those of its kind.
  Abilities can() const {
    return abilities.value_or(kind == DeviceKind::host ? host_abilities : gpu_abilities);
  }
};

}  // namespace gpubench
