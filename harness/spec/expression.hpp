#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "spec/number.hpp"
#include "util/text.hpp"

namespace gpubench::spec {

/// What an expression gives.
using Value = std::variant<Number, bool, std::string>;

/// A value as `{name}` gives it.
std::string to_string(const Value& value);
/// A value for a message: "the text 'abc'".
std::string describe(const Value& value);

/// A fault at a byte offset of an expression.
struct ExpressionError : std::runtime_error {
  ExpressionError(const std::string& message, std::size_t at)
      : std::runtime_error(message), offset(at) {}
  std::size_t offset;
};

/// A parsed expression.
struct Expression {
  enum class Kind { literal, name, apply };

  Kind kind = Kind::literal;
  std::string word;  ///< The name, or the operator or function to apply.
  Value literal;
  bool is_time = false;   ///< A literal with a unit of time.
  bool has_unit = false;  ///< A literal with any unit.
  std::vector<Expression> operands;
  std::size_t offset = 0;

  /// Calls `visit` on this and on every part.
  void walk(const std::function<void(const Expression&)>& visit) const;
};

/// Whether a word can be an axis, param or buffer: a C identifier that expressions do not reserve.
bool is_name(std::string_view word);
/// Parses, or throws an `ExpressionError`.
Expression parse_expression(std::string_view text);
/// Evaluates exactly, asking `lookup` for each name that is reached.
Value evaluate(const Expression& expression, const std::function<Value(const Expression&)>& lookup);

}  // namespace gpubench::spec
