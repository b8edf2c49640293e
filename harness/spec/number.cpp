#include "spec/number.hpp"

#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <stdexcept>

namespace gpubench::spec {
namespace {

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int::backend_type, mp::et_off>;
using Fraction = mp::number<mp::cpp_rational::backend_type, mp::et_off>;

constexpr unsigned max_bits = 1000;  // Within the range of a double.

[[noreturn]] void too_large() {
  throw std::domain_error("the number is too large or too fine: past 2^1000");
}

std::size_t bits(const Integer& value) { return value == 0 ? 0 : mp::msb(mp::abs(value)); }

std::size_t bits(const Fraction& value) {
  return std::max(bits(mp::numerator(value)), bits(mp::denominator(value)));
}

}  // namespace

struct Number::Rational {
  Fraction exact;
};

Number::Number(std::int64_t value) : Number(Rational{Fraction(value)}) {}

Number::Number(Rational value) {
  if (bits(value.exact) > max_bits) too_large();
  value_ = std::make_shared<const Rational>(std::move(value));
}

Number Number::parse(std::string_view digits) {
  if (digits.size() > max_bits) too_large();
  if (digits.starts_with('-')) return Number() - parse(digits.substr(1));
  if (digits.starts_with("0x")) return Number(Rational{Fraction(Integer(std::string(digits)))});
  Integer mantissa = 0;
  std::int64_t scale = 0;
  bool fraction = false;
  const auto e = digits.find_first_of("eE");
  for (const char c : digits.substr(0, e)) {
    if (c == '.') fraction = true;
    if (c < '0' || c > '9') continue;
    mantissa = mantissa * 10 + (c - '0');
    if (fraction) --scale;
  }
  Number value(Rational{Fraction(mantissa)});
  if (scale == 0 && e == std::string_view::npos) return value;
  const Number exponent = e == std::string_view::npos ? Number() : parse(digits.substr(e + 1));
  return value * Number(10).power(exponent + Number(scale));
}

Number Number::operator+(const Number& other) const {
  return Number(Rational{value_->exact + other.value_->exact});
}

Number Number::operator-(const Number& other) const {
  return Number(Rational{value_->exact - other.value_->exact});
}

Number Number::operator*(const Number& other) const {
  return Number(Rational{value_->exact * other.value_->exact});
}

Number Number::operator/(const Number& other) const {
  if (other.value_->exact == 0) throw std::domain_error("division by zero");
  return Number(Rational{value_->exact / other.value_->exact});
}

Number Number::operator%(const Number& other) const {
  return *this - other * (*this / other).floor();
}

Number Number::power(const Number& exponent) const {
  if (!exponent.is_whole())
    throw std::domain_error("an exponent must be whole, or the result would not be exact");
  const auto n = exponent.to_integer();
  if (!n || *n > max_bits || *n < -std::int64_t{max_bits}) too_large();
  const auto times = static_cast<unsigned>(std::abs(*n));
  if (bits(value_->exact) * times > max_bits) too_large();
  const Number raised(Rational{Fraction(mp::pow(mp::numerator(value_->exact), times),
                                        mp::pow(mp::denominator(value_->exact), times))});
  return *n < 0 ? Number(1) / raised : raised;
}

Number Number::floor() const {
  Integer quotient = mp::numerator(value_->exact) / mp::denominator(value_->exact);
  if (value_->exact < 0 && !is_whole()) --quotient;
  return Number(Rational{Fraction(quotient)});
}

Number Number::ceil() const { return is_whole() ? *this : floor() + Number(1); }

std::strong_ordering Number::operator<=>(const Number& other) const {
  return value_->exact.compare(other.value_->exact) <=> 0;
}

bool Number::is_whole() const { return mp::denominator(value_->exact) == 1; }

std::optional<std::int64_t> Number::to_integer() const {
  using Limits = std::numeric_limits<std::int64_t>;
  const Integer whole = mp::numerator(value_->exact);
  if (!is_whole() || whole > Limits::max() || whole < Limits::min()) return std::nullopt;
  return whole.convert_to<std::int64_t>();
}

double Number::to_double() const {
  if (is_whole()) return mp::numerator(value_->exact).convert_to<double>();
  return value_->exact.convert_to<double>();
}

std::string Number::to_string() const {
  if (is_whole()) return mp::numerator(value_->exact).str();
  std::array<char, 1024> text;
  const auto end = std::to_chars(text.begin(), text.end(), to_double(), std::chars_format::fixed);
  return {text.begin(), end.ptr};
}

}  // namespace gpubench::spec
