#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/element.hpp"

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

  std::size_t bytes() const { return static_cast<std::size_t>(count) * size_of(type); }
};

/// One of the workloads that ship with the program.
enum class BuiltinKind { memset, memcpy, saxpy, spin, empty, fma, mma };
constexpr auto enum_names(BuiltinKind) {
  return std::array{"memset", "memcpy", "saxpy", "spin", "empty", "fma", "mma"};
}

/// Which way `builtin:memcpy` copies.
enum class Direction { d2d, h2d, d2h };
constexpr auto enum_names(Direction) { return std::array{"d2d", "h2d", "d2h"}; }

/// A built-in workload with its parameters.
struct Builtin {
  BuiltinKind kind = BuiltinKind::empty;
  std::int64_t size = 0;  ///< Its one number: bytes, elements, nanoseconds or iterations.
  Direction direction = Direction::d2d;
};

/// All that a worker needs to run one operation.
struct Workload {
  std::optional<Builtin> builtin;
  std::vector<Buffer> buffers;
  std::int64_t seed = 0;
};

/// What one operation gets done; zero where it is not known.
struct Work {
  double bytes = 0;
  double flops = 0;
  double items = 0;
  std::string unknown;
};

}  // namespace gpubench
