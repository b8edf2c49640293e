#include "spec/expression.hpp"
#include "spec/units.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

std::string calculate(const std::string& text) {
  try {
    const auto name = [](const spec::Expression& e) {
      return e.word == "n" ? spec::Value(spec::Number(10)) : e.word;
    };
    return spec::to_string(spec::evaluate(spec::parse_expression(text), name));
  } catch (const spec::ExpressionError& error) {
    return std::to_string(error.offset) + ": " + error.what();
  }
}

}  // namespace

TEST_CASE("expressions are exact") {
  CHECK_EQ(calculate("ceil((2^60 + 1) / 256)"), "4503599627370497");
  CHECK_EQ(calculate("0.1 + 0.2 == 0.3"), "true");
  CHECK_EQ(calculate("1 / 3 * 3"), "1");
  CHECK_EQ(calculate("2^64"), "18446744073709551616");
  CHECK_EQ(calculate("floor(-7 / 2)"), "-4");
  CHECK_EQ(calculate("-7 % 3"), "2");
  CHECK_EQ(calculate("1e-7"), "0.0000001");
  CHECK_EQ(calculate("010 + 0x10 + 1_000"), "1026");
}

TEST_CASE("operators bind as in mathematics") {
  CHECK_EQ(calculate("2 + 3 * 4 - 1 - 1"), "12");
  CHECK_EQ(calculate("-2^2"), "-4");
  CHECK_EQ(calculate("2^3^2"), "512");
  CHECK_EQ(calculate("2^-1"), "0.5");
  CHECK_EQ(calculate("not n < 5 and n <= 10 or false"), "true");
  CHECK_EQ(calculate("if(mode == 'mode', min(n, 3, 7), max(1, 2))"), "3");
  CHECK_EQ(calculate("if(n > 0, 1, 1 / 0)"), "1");
}

TEST_CASE("units may be typed in any usual way") {
  for (const char* text : {"64MiB", "64 MiB", "64mib", "64Mi", "2^26", "0.0625GiB"})
    CHECK_EQ(calculate(text), "67108864");
  for (const char* text : {"10us", "10 \u00B5s", "10\u03BCs", "0.01ms", "1e4"})
    CHECK_EQ(calculate(text), "10000");
  CHECK_EQ(calculate("1MB"), "1000000");
}

TEST_CASE("a bad expression names the fault and its place") {
  CHECK_HAS(calculate("n / (n - 10)"), "2: division by zero");
  CHECK_HAS(calculate("cel(n)"), "0: unknown function 'cel'; did you mean 'ceil'?");
  CHECK_HAS(calculate("1 && 2"), "write 'and'");
  CHECK_HAS(calculate("1,5"), "decimal point");
  CHECK_HAS(calculate("5m"), "write M, ms or min");
  CHECK_HAS(calculate("(1"), "')' is missing");
  CHECK_HAS(calculate("word + 1"), "'word' is the text 'word', but a number is needed");
  CHECK_HAS(calculate("2^0.5"), "exponent must be whole");
  CHECK_HAS(calculate("9^9^9"), "too large");
  CHECK_HAS(calculate("1e999999999"), "too large");
  CHECK_HAS(calculate(std::string(100, '(')), "nested 64 deep");
}

TEST_CASE("only multiples of 2^20 get a suffix in an id") {
  const auto text = [](std::int64_t value) { return spec::id_text(spec::Number(value)); };
  CHECK_EQ(text(0), "0");
  CHECK_EQ(text(4096), "4096");
  CHECK_EQ(text(1536LL << 20), "1536Mi");
  CHECK_EQ(text(1LL << 30), "1Gi");
  CHECK_EQ(text(1LL << 50), "1024Ti");
}

}  // namespace gpubench::test
