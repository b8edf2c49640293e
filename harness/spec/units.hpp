#pragma once

#include <optional>
#include <string_view>

#include "spec/number.hpp"
#include "util/text.hpp"

namespace gpubench::spec {

/// A suffix of a number.
struct Unit {
  const char* name;
  std::int64_t factor;  ///< To bytes, nanoseconds or a plain count.
  bool is_time = false;
};

/// The unit of that name, in any letter case.
std::optional<Unit> find_unit(std::string_view name);
/// The names of all units.
Strings unit_names();
/// A number as it stands in a case id.
std::string id_text(const Number& number);

}  // namespace gpubench::spec
