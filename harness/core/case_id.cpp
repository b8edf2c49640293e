#include "core/case_id.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpubench {

std::string encode_id_part(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F || c == '%' || c == '/' || c == '=') {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += c;
    }
  }
  return encoded;
}

std::string suite_of(std::string_view id) { return std::string(id.substr(0, id.find('/'))); }

std::string bench_of(std::string_view id) {
  return std::string(id.substr(0, id.find('/', id.find('/') + 1)));
}

bool Selection::selects(std::string_view id) const {
  return filters.empty() ||
         std::ranges::any_of(filters, [&](const auto& glob) { return glob_match(glob, id); });
}

bool Selection::expects(std::string_view id) const {
  return selects(id) && std::ranges::none_of(set_axes, [&](const auto& axis) {
           return bench_of(axis) == bench_of(id);
         });
}

}  // namespace gpubench
