#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gpubench {

/// The type of a buffer's elements or of a scalar argument.
enum class Element {
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f8e4m3,
  f8e5m2,
  f16,
  bf16,
  f32,
  f64
};
constexpr auto enum_names(Element) {
  return std::array{"bool", "i8",     "i16",    "i32", "i64",  "u8",  "u16", "u32",
                    "u64",  "f8e4m3", "f8e5m2", "f16", "bf16", "f32", "f64"};
}

/// Bytes in one element.
std::size_t size_of(Element type);

}  // namespace gpubench
