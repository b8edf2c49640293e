#include <fmt/core.h>

#include <algorithm>

#include "spec/expression.hpp"
#include "spec/units.hpp"
#include "util/cpp_text.hpp"

namespace gpubench::spec {
namespace {

constexpr std::size_t max_length = 4096;
constexpr int max_depth = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c); }

bool is_keyword(std::string_view word) {
  return word == "and" || word == "or" || word == "not" || word == "true" || word == "false";
}

/// Recursive descent, loosest operator first.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression parse() {
    if (text_.size() > max_length)
      fail(fmt::format("an expression may have {} characters at most", max_length));
    auto whole = disjunction();
    if (peek() != '\0' || at_ < text_.size()) unexpected();
    return whole;
  }

 private:
  using Rule = Expression (Parser::*)();

  [[noreturn]] void fail(const std::string& message) const { throw ExpressionError(message, at_); }

  [[noreturn]] void unexpected() {
    if (at_ >= text_.size()) fail("the expression ends too soon");
    const auto rest = text_.substr(at_);
    const char* hint = "";
    if (rest.starts_with("&&")) hint = "; write 'and'";
    if (rest.starts_with("||")) hint = "; write 'or'";
    if (rest.starts_with('!')) hint = "; write 'not'";
    if (rest.starts_with('=')) hint = "; write '==' to compare";
    if (rest.starts_with('*')) hint = "; write '^' for a power";
    if (rest.starts_with('<')) hint = "; write '2^n' for a shift";
    if (rest.starts_with(',')) hint = "; numbers take a decimal point and no thousands separator";
    fail(fmt::format("unexpected '{}'{}", rest.substr(0, rest.find(' ')), hint));
  }

  char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }

  char peek() {
    while (const auto space = leading_space(text_.substr(std::min(at_, text_.size()))))
      at_ += space;
    return at(at_);
  }

  bool take(std::string_view token) {
    peek();
    if (!text_.substr(at_).starts_with(token)) return false;
    if (is_letter(token[0]) && is_word_part(at(at_ + token.size()))) return false;
    at_ += token.size();
    return true;
  }

  void skip(bool (*belongs)(char)) {
    while (belongs(at(at_))) ++at_;
  }

  Expression apply(std::string_view word) const {
    return {
        .kind = Expression::Kind::apply, .word = std::string(word), .offset = at_ - word.size()};
  }

  Expression nested(Rule rule) {
    if (++depth_ > max_depth)
      fail(fmt::format("an expression may be nested {} deep at most", max_depth));
    auto inner = (this->*rule)();
    --depth_;
    return inner;
  }

  Expression chain(std::initializer_list<std::string_view> operators, Rule operand) {
    auto left = (this->*operand)();
    for (;;) {
      const auto* found = std::ranges::find_if(operators, [&](auto token) { return take(token); });
      if (found == operators.end()) return left;
      auto both = apply(*found);
      both.operands.push_back(std::move(left));
      both.operands.push_back((this->*operand)());
      left = std::move(both);
    }
  }

  Expression prefixed(std::string_view word, Rule operand) {
    auto whole = apply(word);
    whole.operands.push_back(nested(operand));
    return whole;
  }

  Expression disjunction() { return chain({"or"}, &Parser::conjunction); }
  Expression conjunction() { return chain({"and"}, &Parser::negation); }
  Expression negation() { return take("not") ? prefixed("not", &Parser::negation) : comparison(); }
  Expression comparison() { return chain({"==", "!=", "<=", ">=", "<", ">"}, &Parser::sum); }
  Expression sum() { return chain({"+", "-"}, &Parser::product); }
  Expression product() { return chain({"*", "/", "%"}, &Parser::sign); }

  Expression sign() {
    if (take("+")) return nested(&Parser::sign);
    return take("-") ? prefixed("-", &Parser::sign) : power();
  }

  Expression power() {
    auto base = primary();
    if (!take("^")) return base;
    auto whole = prefixed("^", &Parser::sign);
    whole.operands.insert(whole.operands.begin(), std::move(base));
    return whole;
  }

  Expression primary() {
    const char c = peek();
    if (is_digit(c) || (c == '.' && is_digit(at(at_ + 1)))) return number();
    if (c == '\'' || c == '"') return quoted(c);
    if (is_letter(c)) return word();
    if (!take("(")) unexpected();
    auto inner = nested(&Parser::disjunction);
    close();
    return inner;
  }

  void close() {
    if (take(")")) return;
    if (at_ >= text_.size()) fail("a ')' is missing");
    unexpected();
  }

  Expression quoted(char quote) {
    const auto start = at_;
    const auto end = text_.find(quote, start + 1);
    if (end == std::string_view::npos) fail("the closing quote is missing");
    at_ = end + 1;
    return {.literal = std::string(text_.substr(start + 1, end - start - 1)), .offset = start};
  }

  Expression word() {
    const auto start = at_;
    skip([](char c) { return is_word_part(c) || c == '.'; });
    const std::string name(text_.substr(start, at_ - start));
    if (name == "true" || name == "false") return {.literal = name == "true", .offset = start};
    if (is_keyword(name)) throw ExpressionError(fmt::format("unexpected '{}'", name), start);
    auto call = apply(name);
    if (!take("(")) return {.kind = Expression::Kind::name, .word = name, .offset = start};
    do {
      call.operands.push_back(nested(&Parser::disjunction));
    } while (take(","));
    close();
    check_call(call);
    return call;
  }

  static void check_call(const Expression& call) {
    static const Strings functions{"if", "ceil", "floor", "min", "max"};
    const auto& name = call.word;
    if (!contains(functions, name)) {
      throw ExpressionError(
          fmt::format("unknown function '{}'{}", name, suggest_or_list(name, functions)),
          call.offset);
    }
    const std::size_t wanted = name == "if" ? 3 : 1;
    if (name != "min" && name != "max" && call.operands.size() != wanted) {
      throw ExpressionError(fmt::format("{}() takes {}", name, count_of(wanted, "argument")),
                            call.offset);
    }
  }

  void skip_digits() {
    if (text_.substr(at_).starts_with("0x") && is_hex_digit(at(at_ + 2))) {
      at_ += 2;
      return skip(is_hex_digit);
    }
    while (is_digit(at(at_)) || (at(at_) == '_' && is_digit(at(at_ + 1)))) ++at_;
    if (at(at_) == '.') ++at_;
    skip(is_digit);
    const std::size_t sign = at(at_ + 1) == '+' || at(at_ + 1) == '-' ? 1 : 0;
    if ((at(at_) == 'e' || at(at_) == 'E') && is_digit(at(at_ + 1 + sign))) at_ += 1 + sign;
    skip(is_digit);
  }

  Expression number() {
    const auto start = at_;
    skip_digits();
    const auto digits = text_.substr(start, at_ - start);
    const auto unit = suffix();
    try {
      return {.literal = Number::parse(digits) * Number(unit.factor),
              .is_time = unit.is_time,
              .has_unit = *unit.name != 0,
              .offset = start};
    } catch (const std::domain_error& error) {
      throw ExpressionError(error.what(), start);
    }
  }

  Unit suffix() {
    peek();
    const auto start = at_;
    skip([](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; });
    const auto name = text_.substr(start, at_ - start);
    if (const auto unit = find_unit(name)) return *unit;
    at_ = start;
    if (name.empty() || is_keyword(name)) return {"", 1};
    fail(fmt::format("unknown unit '{}'{}", name,
                     name == "m" ? "; write M, ms or min" : suggest_or_list(name, unit_names())));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

bool is_name(std::string_view word) { return is_identifier(word) && !is_keyword(word); }

Expression parse_expression(std::string_view text) { return Parser(text).parse(); }

}  // namespace gpubench::spec
