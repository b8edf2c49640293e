#include "worker/device.hpp"

namespace gpubench::worker {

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
