#include "worker/device.hpp"

namespace gpubench::worker {

std::optional<int> repeated_byte(const Pattern& pattern) {
  if (pattern.fill == Fill::zeros) return 0;
  if (pattern.fill == Fill::constant && pattern.type == Element::u8)
    return static_cast<int>(pattern.low);
  return std::nullopt;
}

}  // namespace gpubench::worker
