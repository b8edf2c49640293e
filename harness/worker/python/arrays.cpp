#include "worker/python/arrays.hpp"

#include <algorithm>
#include <cstring>

#include "model/pattern.hpp"
#include "worker/comparison.hpp"
#include "worker/tolerance.hpp"

namespace gpubench::worker::python {
namespace {

/// A complex number is two reals, and a type that is not known is its bytes.
Element element_of(std::string_view dtype) {
  if (dtype == "complex64") return Element::f32;
  if (dtype == "complex128") return Element::f64;
  return parse_element(dtype).value_or(Element::u8);
}

/// The bits of a real grow with its magnitude, so taking away less than one binade halves it at
/// most.
template <class Bits>
void vary_elements(std::span<char> data, Element type, std::uint64_t seed) {
  const int mantissa = type == Element::f64   ? 52
                       : type == Element::f32 ? 23
                       : is_real(type)        ? small_float(type).mantissa_bits
                                              : 0;
  const auto magnitude_mask = static_cast<Bits>(std::numeric_limits<Bits>::max() >> 1);
  const auto binade = static_cast<Bits>(Bits{1} << mantissa);
  Bits last = 0;
  for (std::size_t at = 0; at < data.size(); at += sizeof(Bits)) {
    Bits bits = 0;
    std::memcpy(&bits, &data[at], sizeof bits);
    const auto chance = scramble(seed + at);
    const Bits magnitude = bits & magnitude_mask;
    if (mantissa == 0 && at > 0 && chance % 2 == 0) bits = last;
    if (mantissa > 0 && magnitude >= binade && magnitude <= magnitude_mask - binade)
      bits = static_cast<Bits>(bits - (chance & (binade - 1U)));
    std::memcpy(&data[at], &(last = bits), sizeof bits);
  }
}

}  // namespace

std::string compare_arrays(const std::string& name, std::string_view dtype, std::string_view got,
                           std::string_view expected, double rtol, double atol) {
  const Elements ours{element_of(dtype), got};
  const Elements theirs{ours.type, expected};
  auto given = default_tolerance(ours.type);
  given.atol_is_default = atol < 0;
  if (rtol >= 0) given.rtol = rtol;
  if (atol >= 0) given.atol = atol;
  auto fault = compare(name, ours, theirs, scaled_tolerance(given, ours, theirs), std::nullopt);
  // The advice that follows is about the keys of a spec.
  fault = fault.substr(0, fault.find("; an output that is read"));
  if (fault.empty() || !compare(name, ours, theirs, given, std::nullopt).empty()) return fault;
  return fault +
         "; the default atol shrinks with the expected values, so pass atol if this error is fine";
}

bool is_rounding_error(std::string_view dtype, std::string_view got, std::string_view expected,
                       double rtol, const std::function<std::string(int steps)>& again) {
  const auto type = element_of(dtype);
  return compare_arrays("", dtype, got, expected, rtol, default_tolerance(type).atol).empty() &&
         keeps_changing({type, expected}, again);
}

void nudge_array(std::string_view dtype, std::span<char> data, int steps) {
  if (const auto type = element_of(dtype); is_real(type))
    std::ranges::copy(nudged({type, {data.data(), data.size()}}, steps), data.begin());
}

void vary_array(std::string_view dtype, std::span<char> data, int step) {
  if (step == 0) return;
  const auto type = element_of(dtype);
  const auto seed = scramble(static_cast<std::uint64_t>(step));
  if (size_of(type) == 1) vary_elements<std::uint8_t>(data, type, seed);
  if (size_of(type) == 2) vary_elements<std::uint16_t>(data, type, seed);
  if (size_of(type) == 4) vary_elements<std::uint32_t>(data, type, seed);
  if (size_of(type) == 8) vary_elements<std::uint64_t>(data, type, seed);
}

}  // namespace gpubench::worker::python
