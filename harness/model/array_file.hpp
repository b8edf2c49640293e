#pragma once

#include <optional>
#include <string>

#include "model/element.hpp"
#include "util/files.hpp"

namespace gpubench {

/// What a `.npy` or raw file holds.
struct ArrayLayout {
  Element type = Element::u8;
  std::size_t count = 0;
  std::size_t offset = 0;  ///< Of the data.
};

/// The layout that the start of a `.npy` file declares. NumPy stores types that it lacks as opaque
/// or unsigned items, which are taken to be `wanted` if their size is right.
ArrayLayout parse_npy_header(std::string_view start, std::optional<Element> wanted);
/// The layout of a file, checked against its size; a raw file holds `wanted`. Throws `InputError`.
ArrayLayout inspect_array(const fs::path& path, std::optional<Element> wanted);
/// The elements of a file with that layout.
std::string read_array(const fs::path& path, const ArrayLayout& layout);

}  // namespace gpubench
