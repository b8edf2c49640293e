#include "worker/tolerance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/pattern.hpp"

namespace gpubench::worker {
namespace {

/// Of the finite values.
struct Extremes {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  Magnitudes sizes;
  double count = 0;

  explicit Extremes(const Elements& values) {
    for (std::size_t i = 0, size = values.size(); i < size; ++i) {
      const double value = values.at(i);
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
      sizes.add(value);
      ++count;
    }
  }

  double size(Norm norm) const {
    if (count == 0) return 0;
    if (norm == Norm::max) return std::max(-least, most);
    return sizes.average(norm, count);
  }
};

double smallest_step(Element type) {
  if (type == Element::f64) return std::numeric_limits<double>::denorm_min();
  return type == Element::f32 ? std::numeric_limits<float>::denorm_min()
                              : decode(small_float(type), 1);
}

double epsilon_of(Element type) {
  if (type == Element::f64) return std::numeric_limits<double>::epsilon();
  return type == Element::f32 ? std::numeric_limits<float>::epsilon()
                              : std::ldexp(1.0, -small_float(type).mantissa_bits);
}

bool is_constant(const Elements& values) {
  // Each element equals the next if the bytes equal themselves, shifted by one element.
  const auto width = size_of(values.type);
  return values.size() > 1 &&
         values.bytes.substr(width) == values.bytes.substr(0, values.bytes.size() - width);
}

/// The sum of the finite differences.
double distance(const Elements& one, const Elements& other) {
  double sum = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (const double difference = one.at(i) - other.at(i); std::isfinite(difference))
      sum += std::abs(difference);
  }
  return sum;
}

}  // namespace

Tolerance scaled_tolerance(Tolerance tolerance, const Elements& got, const Elements& expected) {
  if (!tolerance.atol_is_default || !is_real(got.type)) return tolerance;
  const Extremes range(expected);
  double allowed = range.size(tolerance.norm) / 32;
  if (allowed == 0) return tolerance;
  if (is_constant(got) && range.most > range.least)
    allowed = std::min(allowed, (range.most - range.least) / 32);
  tolerance.atol = std::min(tolerance.atol, std::max(allowed, smallest_step(got.type)));
  return tolerance;
}

bool keeps_changing(const Elements& expected, const std::function<std::string(int steps)>& again) {
  const double size = Extremes(expected).sizes.sum;
  const auto differ = [&](const std::string& one, const std::string& other) {
    return distance({expected.type, one}, {expected.type, other}) > size / 2;
  };
  // A few values can come out the same by chance, so there are several tries.
  const auto first = again(1);
  auto last = first;
  for (int steps = 2; steps <= most_nudges; ++steps) {
    auto next = again(steps);
    if (differ(first, next) || differ(last, next)) return true;
    last = std::move(next);
  }
  return false;
}

bool looks_like_rounding(const Elements& expected, Element computed_in, double input_size) {
  const Extremes range(expected);
  const bool scatters = range.count < 16 || (range.least <= 0 && range.most >= 0);
  // Narrow types are computed with in single precision.
  const double step = std::min(epsilon_of(computed_in), epsilon_of(Element::f32)) * input_size;
  double short_values = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(expected.at(i), &exponent), 8);
    if (digits == std::floor(digits)) ++short_values;
  }
  const double size = range.size(Norm::max);
  return scatters &&
         (size <= step / 1024 || (size <= 64 * step && 2 * short_values >= range.count));
}

double largest_of(const Elements& values) { return Extremes(values).size(Norm::max); }

std::string nudged(const Elements& values, int steps) {
  // Far more than the type's rounding, and no simple fraction, so that every bit changes.
  const double factor = 1 - steps * std::max(0.000'031'7, 0.737 * epsilon_of(values.type));
  std::string bytes(values.bytes);
  for (std::size_t i = 0; i < values.size(); ++i)
    put_real(bytes.data(), i, values.type, values.at(i) * factor);
  return bytes;
}

}  // namespace gpubench::worker
