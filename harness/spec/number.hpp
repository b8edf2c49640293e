#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gpubench::spec {

/// An exact rational number. Arithmetic with no answer, or a huge one, throws `std::domain_error`.
class Number {
 public:
  explicit Number(std::int64_t value = 0);
  /// Reads digits with an optional sign, point and exponent, or hexadecimal after `0x`.
  static Number parse(std::string_view digits);

  Number operator+(const Number& other) const;
  Number operator-(const Number& other) const;
  Number operator*(const Number& other) const;
  Number operator/(const Number& other) const;
  /// The remainder, with the sign of the divisor.
  Number operator%(const Number& other) const;
  Number power(const Number& exponent) const;
  Number floor() const;
  Number ceil() const;
  std::strong_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return std::is_eq(*this <=> other); }

  bool is_whole() const;
  /// The value, if it is whole and fits.
  std::optional<std::int64_t> to_integer() const;
  double to_double() const;
  /// Plain decimal, with no exponent; rounded only if the digits never end.
  std::string to_string() const;

 private:
  struct Rational;
  explicit Number(Rational value);
  std::shared_ptr<const Rational> value_;
};

}  // namespace gpubench::spec
