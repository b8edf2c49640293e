#include "model/array_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "util/enums.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"
#include "util/text.hpp"

namespace gpubench {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_npy_header = 1 << 16;

/// The text between two marks, after a key of the header's dictionary.
std::string_view npy_field(std::string_view header, std::string_view key, char open, char close) {
  const auto colon = header.find(':', header.find(key));
  const auto start = header.find(open, colon);
  const auto end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) throw InputError(fmt::format("its header has no {}", key));
  return header.substr(start + 1, end - start - 1);
}

Element npy_type(std::string_view descr, std::optional<Element> wanted) {
  const auto size = descr.size() >= 3 ? parse_double(descr.substr(2)) : std::nullopt;
  if (size && descr[0] == '>' && *size > 1)
    throw InputError("it is big-endian; save it with astype('<...')");
  const bool exotic =
      wanted == Element::bf16 || wanted == Element::f8e4m3 || wanted == Element::f8e5m2;
  if (size && exotic && *size == static_cast<double>(size_of(*wanted)) &&
      (descr[1] != 'f' || *size == 1))
    return *wanted;
  if (size == 1 && descr[1] == 'b') return Element::boolean;
  if (const auto type =
          size ? parse_enum<Element>(fmt::format("{}{}", descr[1], 8 * *size)) : std::nullopt)
    return *type;
  throw InputError(fmt::format("its dtype '{}' is no type of a buffer", descr));
}

}  // namespace

ArrayLayout parse_npy_header(std::string_view start, std::optional<Element> wanted) {
  if (!start.starts_with(npy_magic) || start.size() < 12) throw InputError("it is not a .npy file");
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t i = length_bytes; i-- > 0;)
    length = length << 8 | static_cast<unsigned char>(start[8 + i]);
  ArrayLayout layout{.count = 1, .offset = 8 + length_bytes + length};
  if (layout.offset > start.size()) throw InputError("its header is cut short");
  const auto header = start.substr(8 + length_bytes, length);
  layout.type = npy_type(npy_field(header, "descr", '\'', '\''), wanted);

  int long_sides = 0;
  for (const auto& word : split(npy_field(header, "shape", '(', ')'), ',')) {
    if (trim(word).empty()) continue;
    const auto side = parse_double(trim(word));
    if (!side || *side < 0 || *side > 0x1p50 ||
        *side * static_cast<double>(layout.count) > 0x1p50) {
      throw InputError("its shape is not valid");
    }
    layout.count *= static_cast<std::size_t>(*side);
    if (*side > 1) ++long_sides;
  }
  if (mentions(header, "True") && long_sides > 1) {
    throw InputError("it is in Fortran order; save it with np.ascontiguousarray");
  }
  return layout;
}

ArrayLayout inspect_array(const fs::path& path, std::optional<Element> wanted) {
  try {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string start(max_npy_header, '\0');
    const auto got = file ? ::read(file.get(), start.data(), start.size()) : -1;
    if (got < 0) throw InputError(system_error_text());
    start.resize(static_cast<std::size_t>(got));
    if (const auto why = why_placeholder(start); !why.empty()) throw InputError(why);
    const auto size = fs::file_size(path);
    const bool npy = start.starts_with(npy_magic) || path.extension() == ".npy";
    if (!npy && !wanted) throw InputError("a raw file needs a 'type'");
    const auto layout =
        npy ? parse_npy_header(start, wanted) : ArrayLayout{*wanted, size / size_of(*wanted)};
    if (layout.offset + layout.count * size_of(layout.type) != size) {
      throw InputError(fmt::format("its {} bytes of data are not {} elements of {}",
                                   size - layout.offset, layout.count, name_of(layout.type)));
    }
    return layout;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use {}: {}", display_path(path), error.what()));
  }
}

std::string read_array(const fs::path& path, const ArrayLayout& layout) {
  auto bytes = read_bytes(path);
  if (bytes.size() != layout.offset + layout.count * size_of(layout.type))
    throw Error(display_path(path) + " changed while it was read");
  bytes.erase(0, layout.offset);
  return bytes;
}

}  // namespace gpubench
