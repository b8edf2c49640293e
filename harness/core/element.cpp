#include "core/element.hpp"

namespace gpubench {

std::size_t size_of(Element type) {
  constexpr std::array<std::size_t, 15> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 1, 1, 2, 2, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

}  // namespace gpubench
