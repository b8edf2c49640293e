#pragma once

#include <cstdint>

// What ROCm SMI and AMD SMI have alike. A test holds these against rocm_smi.h where it is.

namespace gpubench::smi::amd_abi {

inline constexpr int vram = 0;
inline constexpr int system_clock = 0;
inline constexpr int vram_clock = 4;
inline constexpr int link_group = 0;
inline constexpr int data_out_group = 10;
inline constexpr int start_command = 0;
inline constexpr int stop_command = 1;

struct CounterValue {
  std::uint64_t value;
  std::uint64_t enabled_ns;
  std::uint64_t running_ns;
};

}  // namespace gpubench::smi::amd_abi
