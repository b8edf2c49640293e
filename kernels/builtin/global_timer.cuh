#pragma once

#include <cstdint>

namespace gpubench {

/// The GPU's wall clock, which unlike `clock64` does not follow the SM's frequency.
__device__ inline std::uint64_t global_timer_ns() {
  std::uint64_t ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

}  // namespace gpubench
