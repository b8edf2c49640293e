#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpubench {

/// An enum whose values users read and write; `enum_names` lists them in declaration order.
template <class E>
concept NamedEnum = requires(E value) { enum_names(value); };

/// The word for a value.
template <NamedEnum E>
std::string name_of(E value) {
  return enum_names(value).at(static_cast<std::size_t>(value));
}

/// The words for all values.
template <NamedEnum E>
std::vector<std::string> names_of() {
  constexpr auto names = enum_names(E{});
  return {names.begin(), names.end()};
}

/// The value that a word stands for, if any.
template <NamedEnum E>
std::optional<E> parse_enum(std::string_view word) {
  constexpr auto names = enum_names(E{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (word == names[i]) return static_cast<E>(i);
  }
  return std::nullopt;
}

}  // namespace gpubench
