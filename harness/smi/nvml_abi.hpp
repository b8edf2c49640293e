#pragma once

// What is used of NVML. Some toolkits lack nvml.h, so a test holds these against it where it is.

namespace gpubench::smi::nvml_abi {

inline constexpr int no_permission = 4;
inline constexpr int graphics_clock = 0;
inline constexpr int sm_clock = 1;
inline constexpr int memory_clock = 2;
inline constexpr int die_sensor = 0;
inline constexpr int pcie_sent = 0;
inline constexpr int pcie_received = 1;
inline constexpr unsigned long long power_cap = 0x4;
inline constexpr unsigned long long hardware_slowdown = 0x8;
inline constexpr unsigned long long heat_events = 0x20 | 0x40;
inline constexpr unsigned long long power_brake = 0x80;
inline constexpr int unsigned_int = 1;
inline constexpr unsigned instant_power = 186;
inline constexpr unsigned nvlink_sent = 138;
inline constexpr unsigned nvlink_received = 139;

struct ProcessInfo {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// The second version, which like `nvidia-smi` does not count the driver's own memory as used.
struct MemoryInfo {
  unsigned version = sizeof(MemoryInfo) | 2U << 24;
  unsigned long long total = 0;
  unsigned long long reserved = 0;
  unsigned long long free = 0;
  unsigned long long used = 0;
};

struct FieldValue {
  unsigned field;
  unsigned scope;
  long long timestamp;
  long long latency;
  int type;
  int status;
  unsigned long long value;
};

}  // namespace gpubench::smi::nvml_abi
