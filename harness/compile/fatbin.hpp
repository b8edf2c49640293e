#pragma once

#include <string>
#include <string_view>

namespace gpubench::compile {

/// Whether machine code for one compute capability runs on another.
constexpr bool runs_on(int built_for, int cc) {
  return built_for / 10 == cc / 10 && built_for <= cc;
}

/// The cubin in a fatbin that suits a device best, or else the PTX that does; throws `Error`.
std::string pick_from_fatbin(std::string_view bytes, int cc);

}  // namespace gpubench::compile
