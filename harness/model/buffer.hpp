#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "model/element.hpp"

// CUDA sources include this, so it keeps to C++17.

namespace gpubench {

/// What an operation does with a buffer.
enum class Role { in, out, inout, scratch };
constexpr auto enum_names(Role) { return std::array{"in", "out", "inout", "scratch"}; }

/// Where a buffer lives.
enum class Memory { device, pinned };
constexpr auto enum_names(Memory) { return std::array{"device", "pinned"}; }

/// What a buffer holds at the start.
enum class Fill { random, normal, zeros, iota, constant, file };
constexpr auto enum_names(Fill) {
  return std::array{"random", "normal", "zeros", "iota", "constant", "file"};
}

/// Memory that the harness allocates and fills for a workload.
struct Buffer {
  std::string name;
  Element type = Element::f32;
  std::int64_t count = 0;
  Role role = Role::in;
  Memory memory = Memory::device;
  Fill fill = Fill::random;
  double low = -1;  ///< Of a random fill; also the value of a constant one.
  double high = 1;
  std::string file;    ///< Of a fill from a file.
  std::string symbol;  ///< The variable in the user's code that gets these contents.

  bool is_plain_input() const { return role == Role::in && symbol.empty(); }
  std::size_t bytes() const { return static_cast<std::size_t>(count) * size_of(type); }
};

/// A buffer of this type and role with the default fill.
inline Buffer default_buffer(Element type, Role role) {
  Buffer buffer;
  buffer.type = type;
  buffer.role = role;
  if (role == Role::scratch) buffer.fill = Fill::zeros;
  if (!is_real(type)) {
    // This fits every integer type.
    buffer.low = 0;
    buffer.high = type == Element::boolean ? 1 : 127;
  }
  return buffer;
}

}  // namespace gpubench
