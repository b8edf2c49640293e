#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/worker_load.hpp"

namespace gpubench::worker {

/// Elements in the host's memory.
struct Elements {
  Element type;
  std::string_view bytes;

  std::size_t size() const { return bytes.size() / size_of(type); }
  std::string_view raw(std::size_t index) const {
    return bytes.substr(index * size_of(type), size_of(type));
  }
  double at(std::size_t index) const;
  /// With all its digits.
  std::string text(std::size_t index) const;
};

/// How an output differs from what is expected, with the first bad index, both values and the
/// count; empty if it does not. An element that both sides left as `poison` matches.
std::string compare(const std::string& name, const Elements& got, const Elements& expected,
                    const Tolerance& tolerance, std::optional<std::uint8_t> poison);

}  // namespace gpubench::worker
