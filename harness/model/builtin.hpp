#pragma once

#include <array>
#include <cstdint>

// CUDA sources include this, so it keeps to C++17.

namespace gpubench {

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

}  // namespace gpubench
