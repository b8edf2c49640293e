#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubench {

/// The three sides of a grid, block or cluster.
using Extent = std::vector<std::int64_t>;

/// The product of the sides.
inline std::int64_t volume_of(const Extent& sides) {
  std::uint64_t volume = 1;
  for (const auto side : sides) volume *= static_cast<std::uint64_t>(side);
  return static_cast<std::int64_t>(volume);
}

/// How a kernel was launched: all that its occupancy depends on.
struct KernelLaunch {
  std::string kernel;
  Extent grid;
  Extent block;
  std::int64_t registers = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t dynamic_shared_bytes = 0;
  std::string unknown;

  bool operator==(const KernelLaunch&) const = default;
};

}  // namespace gpubench
