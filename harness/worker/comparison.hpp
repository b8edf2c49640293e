#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "model/worker_load.hpp"

namespace gpubench::worker {

/// All values of a floating-point type narrower than `float`, by their bits; null for other types.
const float* values_of(Element type);

/// Elements in the host's memory.
struct Elements {
  Element type;
  std::string_view bytes;
  const float* narrow_values = values_of(type);

  std::size_t size() const { return bytes.size() / size_of(type); }
  std::string_view raw(std::size_t index) const {
    return bytes.substr(index * size_of(type), size_of(type));
  }
  /// Verifying reads every element, so the common types are read inline.
  double at(std::size_t index) const {
    if (type == Element::f32) return read<float>(index);
    return type == Element::f16 || type == Element::bf16 ? narrow_values[read<std::uint16_t>(index)]
                                                         : rare_at(index);
  }
  /// With all its digits.
  std::string text(std::size_t index) const;
  /// An element whose type the caller knows.
  template <class T>
  T read(std::size_t index) const {
    T value;
    std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
    return value;
  }

 private:
  double rare_at(std::size_t index) const;
};

/// How an output differs from what is expected, with the first bad index, both values and the
/// count; empty if it does not. An element that both sides left as `poison` matches.
std::string compare(const std::string& name, const Elements& got, const Elements& expected,
                    const Tolerance& tolerance, std::optional<std::uint8_t> poison);

/// The sums from which the norms that average are taken.
struct Magnitudes {
  double sum = 0;
  double sum_of_squares = 0;

  void add(double value) {
    sum += std::abs(value);
    sum_of_squares += value * value;
  }
  /// The mean also stands in for the root mean square where the squares underflow.
  double average(Norm norm, double count) const {
    return std::max(sum / count, norm == Norm::l2 ? std::sqrt(sum_of_squares / count) : 0);
  }
};

}  // namespace gpubench::worker
