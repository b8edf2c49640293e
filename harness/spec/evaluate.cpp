#include <fmt/core.h>

#include <algorithm>

#include "spec/expression.hpp"

namespace gpubench::spec {
namespace {

class Evaluator {
 public:
  explicit Evaluator(const std::function<Value(const Expression&)>& lookup) : lookup_(lookup) {}

  Value value(const Expression& e) const {
    if (e.kind == Expression::Kind::literal) return e.literal;
    if (e.kind == Expression::Kind::name) return lookup_(e);
    try {
      return apply(e.word, e.operands);
    } catch (const std::domain_error& error) {
      throw ExpressionError(error.what(), e.offset);
    }
  }

 private:
  using Operands = std::vector<Expression>;

  template <class T>
  T as(const Expression& e, const char* wanted) const {
    auto result = value(e);
    if (auto* typed = std::get_if<T>(&result)) return std::move(*typed);
    const auto subject = e.kind == Expression::Kind::name ? fmt::format("'{}'", e.word) : "this";
    throw ExpressionError(
        fmt::format("{} is {}, but {} is needed", subject, describe(result), wanted), e.offset);
  }

  Number number(const Expression& e) const { return as<Number>(e, "a number"); }
  bool truth(const Expression& e) const { return as<bool>(e, "true or false"); }

  bool equal(const Operands& x) const {
    const auto a = value(x[0]);
    const auto b = value(x[1]);
    if (a.index() == b.index()) return a == b;
    // An axis may mix numbers and words, as in [64, "auto"], so only truth values are kept apart.
    if (!std::holds_alternative<bool>(a) && !std::holds_alternative<bool>(b)) return false;
    throw std::domain_error(fmt::format("cannot compare {} with {}", describe(a), describe(b)));
  }

  Number extreme(const Operands& x, bool least) const {
    auto best = number(x[0]);
    for (std::size_t i = 1; i < x.size(); ++i) {
      const auto next = number(x[i]);
      if (least ? next < best : next > best) best = next;
    }
    return best;
  }

  Value apply(std::string_view word, const Operands& x) const {
    if (word == "if") return value(truth(x[0]) ? x[1] : x[2]);
    if (word == "and") return truth(x[0]) && truth(x[1]);
    if (word == "or") return truth(x[0]) || truth(x[1]);
    if (word == "not") return !truth(x[0]);
    if (word == "==" || word == "!=") return equal(x) == (word == "==");
    if (word == "min" || word == "max") return extreme(x, word == "min");
    const auto a = number(x[0]);
    if (word == "ceil") return a.ceil();
    if (word == "floor") return a.floor();
    if (x.size() == 1) return Number() - a;
    return arithmetic(word, a, number(x[1]));
  }

  static Value arithmetic(std::string_view word, const Number& a, const Number& b) {
    if (word == "+") return a + b;
    if (word == "-") return a - b;
    if (word == "*") return a * b;
    if (word == "/") return a / b;
    if (word == "%") return a % b;
    if (word == "^") return a.power(b);
    if (word == "<") return a < b;
    if (word == "<=") return a <= b;
    return word == ">" ? a > b : a >= b;
  }

  const std::function<Value(const Expression&)>& lookup_;
};

}  // namespace

std::string to_string(const Value& value) {
  if (const auto* number = std::get_if<Number>(&value)) return number->to_string();
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  return std::get<std::string>(value);
}

std::string describe(const Value& value) {
  if (std::holds_alternative<std::string>(value))
    return fmt::format("the text '{}'", to_string(value));
  return (std::holds_alternative<Number>(value) ? "the number " : "") + to_string(value);
}

void Expression::walk(const std::function<void(const Expression&)>& visit) const {
  visit(*this);
  for (const auto& operand : operands) operand.walk(visit);
}

Value evaluate(const Expression& expression,
               const std::function<Value(const Expression&)>& lookup) {
  return Evaluator(lookup).value(expression);
}

}  // namespace gpubench::spec
