#include "worker/comparison.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/pattern.hpp"
#include "util/enums.hpp"

namespace gpubench::worker {
namespace {

template <class T>
T load(std::string_view raw) {
  T value{};
  std::memcpy(&value, raw.data(), raw.size());
  return value;
}

std::int64_t load_signed(std::string_view raw) {
  const auto unused_bits = 64 - 8 * raw.size();
  return static_cast<std::int64_t>(load<std::uint64_t>(raw) << unused_bits) >> unused_bits;
}

/// Bad elements of one kind.
struct Tally {
  std::size_t count = 0;
  std::size_t first = 0;

  void add(std::size_t index) {
    if (count++ == 0) first = index;
  }
};

/// The usual outcome, which needs none of the tallies. A value that is not finite is never near.
template <class Read>
bool are_all_near(const Elements& got, const Elements& expected, Tolerance tolerance, Read read) {
  bool all = true;
  for (std::size_t i = 0, count = got.size(); i < count; ++i) {
    const double b = read(expected, i);
    all &= std::abs(read(got, i) - b) - (tolerance.atol + tolerance.rtol * std::abs(b)) <= 0;
  }
  return all;
}

bool are_all_near(const Elements& got, const Elements& expected, const Tolerance& tolerance) {
  if (got.type != Element::f32 || expected.type != Element::f32)
    return are_all_near(got, expected, tolerance,
                        [](const Elements& side, std::size_t i) { return side.at(i); });
  return are_all_near(got, expected, tolerance,
                      [](const Elements& side, std::size_t i) { return side.read<float>(i); });
}

}  // namespace

const float* values_of(Element type) {
  if (!is_real(type) || size_of(type) > 2) return nullptr;
  static std::map<Element, std::vector<float>> tables;
  auto& table = tables[type];
  for (auto bits = static_cast<unsigned>(table.size()); bits < 1U << (8 * size_of(type)); ++bits)
    table.push_back(static_cast<float>(decode(small_float(type), bits)));
  return table.data();
}

double Elements::rare_at(std::size_t index) const {
  if (type == Element::f64) return read<double>(index);
  if (is_real(type)) return narrow_values[read<std::uint8_t>(index)];
  return is_signed(type) ? static_cast<double>(load_signed(raw(index)))
                         : static_cast<double>(load<std::uint64_t>(raw(index)));
}

std::string Elements::text(std::size_t index) const {
  if (is_real(type))
    return type == Element::f64 ? fmt::format("{}", at(index))
                                : fmt::format("{}", static_cast<float>(at(index)));
  return is_signed(type) ? std::to_string(load_signed(raw(index)))
                         : std::to_string(load<std::uint64_t>(raw(index)));
}

std::string compare(const std::string& name, const Elements& got, const Elements& expected,
                    const Tolerance& tolerance, std::optional<std::uint8_t> poison) {
  if (is_real(got.type) && are_all_near(got, expected, tolerance)) return {};
  const auto left_alone = [&](const Elements& side, std::size_t i) {
    return poison &&
           side.raw(i).find_first_not_of(static_cast<char>(*poison)) == std::string_view::npos;
  };
  const bool whole = !is_real(got.type) && got.type == expected.type;
  const std::size_t count = got.size();
  Tally broken;  // Not finite on a side, which no norm can average away.
  Tally far;
  double worst = 0;
  Magnitudes errors;
  Magnitudes sizes;
  for (std::size_t i = 0; i < count; ++i) {
    const double a = got.at(i);
    const double b = expected.at(i);
    if (!std::isfinite(a) || !std::isfinite(b)) {
      const bool same_nan = std::isnan(a) && std::isnan(b) &&
                            left_alone(got, i) == left_alone(expected, i) &&
                            (tolerance.nan_matches || left_alone(got, i));
      if (a == b || same_nan) continue;
      broken.add(i);
      far.add(i);
      continue;
    }
    // A double cannot tell all 64-bit integers apart.
    const double error = whole && a == b && got.raw(i) != expected.raw(i) ? 1 : std::abs(a - b);
    if (error > tolerance.atol + tolerance.rtol * std::abs(b)) far.add(i);
    worst = std::max(worst, error);
    errors.add(error);
    if (!whole || !left_alone(expected, i)) sizes.add(b);
  }

  auto measure = worst > 0 ? fmt::format(", by up to {:.3g}", worst) : "";
  if (tolerance.norm != Norm::max && broken.count == 0) {
    const auto average = [&](const Magnitudes& all) {
      return all.average(tolerance.norm, static_cast<double>(count));
    };
    const double allowed = tolerance.atol + tolerance.rtol * average(sizes);
    if (average(errors) <= allowed) return {};
    measure = fmt::format(", and the {} error is {:.3g} where {:.3g} is allowed",
                          name_of(tolerance.norm), average(errors), allowed);
  }
  const auto& bad = tolerance.norm != Norm::max && broken.count > 0 ? broken : far;
  if (bad.count == 0) return {};
  const auto show = [&](const Elements& side) {
    return left_alone(side, bad.first) ? "unwritten" : side.text(bad.first);
  };
  const bool both_nan = std::isnan(got.at(bad.first)) && show(got) == show(expected);
  return fmt::format(
      "{}[{}] is {}, expected {}; {} of {} elements differ{} (rtol {:g}, atol {:g}){}", name,
      bad.first, show(got), show(expected), bad.count, count, measure, tolerance.rtol,
      tolerance.atol,
      both_nan
          ? R"(; an output that is read needs the role "inout", and nan = "equal" lets NaN match)"
          : "");
}

}  // namespace gpubench::worker
