#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "model/buffer.hpp"

// How buffers are filled. Both devices compile this, so a seed gives the same data on each.

#ifdef __CUDACC__
#define GPUBENCH_ANY_DEVICE __host__ __device__ inline
#else
#define GPUBENCH_ANY_DEVICE inline
#endif

namespace gpubench {

/// The contents of a buffer, as a function of the index.
struct Pattern {
  Element type = Element::u8;
  Fill fill = Fill::zeros;
  double low = 0;
  double high = 0;
  std::uint64_t seed = 0;
};

/// A floating-point format narrower than `float`.
struct SmallFloat {
  int exponent_bits;
  int mantissa_bits;
  bool has_infinity;
};

GPUBENCH_ANY_DEVICE SmallFloat small_float(Element type) {
  if (type == Element::f8e4m3) return {4, 3, false};
  if (type == Element::f8e5m2) return {5, 2, true};
  return type == Element::f16 ? SmallFloat{5, 10, true} : SmallFloat{8, 7, true};
}

/// The bits of the nearest value, ties to even; too large a value gives infinity, or saturates.
GPUBENCH_ANY_DEVICE unsigned encode(SmallFloat format, double value) {
  const int width = format.exponent_bits + format.mantissa_bits;
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const unsigned ones = (1U << width) - 1;
  if (value != value) return ones;
  const unsigned largest =
      format.has_infinity ? ones >> format.mantissa_bits << format.mantissa_bits : ones - 1;
  const double size = fmin(fabs(value), 1e300);
  const int exponent = size < ldexp(1.0, 1 - bias) ? 1 - bias : ilogb(size);
  // Counting steps lets a mantissa that rounds up carry into the exponent.
  const double steps = rint(ldexp(size, format.mantissa_bits - exponent)) +
                       ldexp(exponent + bias - 1.0, format.mantissa_bits);
  return static_cast<unsigned>(fmin(steps, static_cast<double>(largest))) |
         (value < 0 ? 1U << width : 0);
}

GPUBENCH_ANY_DEVICE double decode(SmallFloat format, unsigned bits) {
  const int width = format.exponent_bits + format.mantissa_bits;
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const unsigned unit = 1U << format.mantissa_bits;
  const unsigned size = bits & ((1U << width) - 1);
  const unsigned mantissa = size % unit;
  const int exponent = static_cast<int>(size / unit);
  const double sign = size == bits ? 1 : -1;
  if (exponent == 2 * bias + 1 && (format.has_infinity || mantissa == unit - 1)) {
    return mantissa == 0 ? sign * HUGE_VAL : nan("");
  }
  if (exponent == 0)
    return sign * ldexp(static_cast<double>(mantissa), 1 - bias - format.mantissa_bits);
  return sign * ldexp(static_cast<double>(unit + mantissa), exponent - bias - format.mantissa_bits);
}

/// Scrambles a counter into random bits, with the constants of SplitMix64.
GPUBENCH_ANY_DEVICE std::uint64_t scramble(std::uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15ULL;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31);
}

/// One word's term in a checksum, which is their sum and so can be taken in any order.
GPUBENCH_ANY_DEVICE std::uint64_t digest_term(const void* data, std::uint64_t bytes,
                                              std::uint64_t word) {
  const auto* start = static_cast<const std::uint8_t*>(data) + 8 * word;
  std::uint64_t bits = 0;
  if (bytes - 8 * word >= 8 && reinterpret_cast<std::uintptr_t>(start) % 8 == 0) {
    memcpy(&bits, __builtin_assume_aligned(start, 8), 8);
  } else {
    for (std::uint64_t i = 0; i < 8 && 8 * word + i < bytes; ++i)
      bits |= std::uint64_t{start[i]} << (8 * i);
  }
  return scramble(bits ^ (word * 0x9E3779B97F4A7C15ULL));
}

GPUBENCH_ANY_DEVICE double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

GPUBENCH_ANY_DEVICE double real_at(const Pattern& pattern, std::uint64_t index) {
  const auto bits = scramble(pattern.seed + index);
  switch (pattern.fill) {
    case Fill::random:
      return pattern.low + (pattern.high - pattern.low) * unit_interval(bits);
    case Fill::normal:
      return sqrt(-2 * log(1 - unit_interval(bits))) *
             cos(6.283185307179586 * unit_interval(scramble(bits)));
    case Fill::iota:
      return static_cast<double>(index);
    default:
      return pattern.fill == Fill::constant ? pattern.low : 0;
  }
}

/// A whole number as two's complement; the ends of the 64-bit ranges round outward as doubles.
GPUBENCH_ANY_DEVICE std::uint64_t whole_bits(double value, Element type) {
  if (type == Element::u64) return value >= 0x1p64 ? ~0ULL : static_cast<std::uint64_t>(value);
  return value >= 0x1p63 ? ~0ULL >> 1
                         : static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
}

GPUBENCH_ANY_DEVICE std::uint64_t whole_at(const Pattern& pattern, std::uint64_t index) {
  if (pattern.fill != Fill::random) return whole_bits(real_at(pattern, index), pattern.type);
  const auto low = whole_bits(pattern.low, pattern.type);
  const auto choices = whole_bits(pattern.high, pattern.type) - low + 1;
  const auto bits = scramble(pattern.seed + index);
  return low + ((choices & (choices - 1)) == 0 ? bits & (choices - 1) : bits % choices);
}

template <class T, class U>
GPUBENCH_ANY_DEVICE void put(void* data, std::uint64_t index, U value) {
  static_cast<T*>(data)[index] = static_cast<T>(value);
}

/// Stores a real number in the nearest value of a floating-point type, and returns that value.
GPUBENCH_ANY_DEVICE double put_real(void* data, std::uint64_t index, Element type, double value) {
  if (type == Element::f64) return static_cast<double*>(data)[index] = value;
  if (type == Element::f32) return static_cast<float*>(data)[index] = static_cast<float>(value);
  const auto format = small_float(type);
  const unsigned bits = encode(format, value);
  if (format.mantissa_bits < 7) {
    put<std::uint8_t>(data, index, bits);
  } else {
    put<std::uint16_t>(data, index, bits);
  }
  return decode(format, bits);
}

/// Writes one element of a buffer.
GPUBENCH_ANY_DEVICE void write_element(void* data, std::uint64_t index, const Pattern& pattern) {
  switch (pattern.type) {
    case Element::boolean:
      return put<std::uint8_t>(data, index, whole_at(pattern, index) & 1);
    case Element::i8:
    case Element::u8:
      return put<std::uint8_t>(data, index, whole_at(pattern, index));
    case Element::i16:
    case Element::u16:
      return put<std::uint16_t>(data, index, whole_at(pattern, index));
    case Element::i32:
    case Element::u32:
      return put<std::uint32_t>(data, index, whole_at(pattern, index));
    case Element::i64:
    case Element::u64:
      return put<std::uint64_t>(data, index, whole_at(pattern, index));
    default:
      break;
  }
  const double stored = put_real(data, index, pattern.type, real_at(pattern, index));
  // Rounding must not reach the open end of the range.
  if (pattern.fill == Fill::random && stored >= pattern.high)
    put_real(data, index, pattern.type, pattern.low);
}

}  // namespace gpubench
