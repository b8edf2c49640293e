#include "worker/device.hpp"

namespace gpubench::worker {

std::optional<int> repeated_byte(const Pattern& pattern) {
  if (pattern.fill == Fill::zeros) return 0;
  if (pattern.fill == Fill::constant && pattern.type == Element::u8)
    return static_cast<int>(pattern.low);
  return std::nullopt;
}

std::string device_key(const std::string& name) {
  std::string key;
  for (const char c : replace_all(replace_all(lower(name), "(r)", ""), "(tm)", "")) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.') {
      key += c;
    } else if (!key.empty() && key.back() != '-') {
      key += '-';
    }
  }
  if (key.ends_with('-')) key.pop_back();
  return key;
}

}  // namespace gpubench::worker
