#include <fmt/core.h>

#include <random>

#include "judge/exit_code.hpp"
#include "judge/judge.hpp"
#include "store/results_file.hpp"
#include "support/load_spec.hpp"
#include "support/made_results.hpp"

// Seeded, so that each run tries the same inputs.

namespace gpubench::test {
namespace {

struct Dice {
  std::mt19937 random{1};

  int upto(int most) { return std::uniform_int_distribution(0, most)(random); }
  double real() { return std::exp(std::uniform_real_distribution(-20.0, 30.0)(random)); }
  std::string text() {
    static const Strings pieces{"a",  "Z",  "7",    " ", "/",  "=", "%", "\"",
                                "\\", "\n", "\x1b", "é", "日", "<", "{", "NaN"};
    std::string text;
    for (int count = upto(8); count >= 0; --count) text += pieces[upto(15)];
    return text;
  }
  std::vector<double> rounds(int count, double ns, double spread) {
    std::vector<double> values(count);
    for (double& value : values) value = ns * std::exp(spread * std::normal_distribution()(random));
    return values;
  }
};

}  // namespace

TEST_CASE("any results come back from their file as they were") {
  Dice dice;
  for (int trial = 0; trial < 300; ++trial) {
    auto result = timed("s/" + dice.text(), dice.rounds(1 + dice.upto(9), dice.real(), 0.1));
    result.timing->setup.cache = static_cast<Cache>(dice.upto(1));
    result.metrics = {{dice.text(), dice.real()}, {dice.text(), 0}};
    result.params[dice.text()] = dice.text();
    const auto text = store::to_json(run_of({result}));
    const auto back = store::parse_any_results(text, "a file").at(0);
    CHECK_EQ(store::to_json(back), text);
    CHECK(std::tie(back.cases.at(0).id, back.cases[0].metrics, back.cases[0].params,
                   back.cases[0].timing->rounds_ns) ==
          std::tie(result.id, result.metrics, result.params, result.timing->rounds_ns));
  }
}

TEST_CASE("an id depends on neither the spelling of a value nor the order of the axes") {
  Dice dice;
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t kib = (1 + dice.upto(5000)) << (10 * dice.upto(1));
    const Strings spellings{std::to_string(kib * 1024),
                            fmt::format("'{} KiB'", kib),
                            fmt::format("'{}kib'", kib),
                            fmt::format("'2^10 * {}'", kib),
                            fmt::format("'{}e1 / 10'", kib * 1024),
                            fmt::format("{}.0", kib * 1024)};
    const auto one =
        ids_of(load_spec(empty_bench(fmt::format("axes = {{ b = [{}], a = 'x' }}", spellings[0]))));
    const auto& spelled = spellings[1 + dice.upto(4)];
    CHECK_EQ(ids_of(load_spec(empty_bench(fmt::format("axes = {{ a = ['x'], b = {} }}", spelled)))),
             one);
  }
}

TEST_CASE("swapping the sides mirrors a verdict") {
  Dice dice;
  int decided = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    // The confidence that is asked for grows with the new side's rounds, so both have as many.
    const int count = 3 + dice.upto(8);
    const double spread = 0.001 * dice.upto(20);
    const auto one = timed("s/b", dice.rounds(count, 1000, spread)).timing.value();
    const auto other =
        timed("s/b", dice.rounds(count, 900 + dice.upto(200), spread)).timing.value();
    const auto forth = judge::judge_time(one, other, {2});
    const auto back = judge::judge_time(other, one, {2});
    CHECK((1 + *forth.change_pct / 100) * (1 + *back.change_pct / 100) ==
          doctest::Approx(1).epsilon(1e-4));
    // 2% slower one way is only 1.96% faster the other.
    if (*forth.change_pct > 2 && *back.change_pct >= -2.0001) continue;

    CHECK_EQ(forth.result == Outcome::regressed, back.result == Outcome::improved);
    decided += forth.result == Outcome::regressed ? 1 : 0;
  }
  CHECK(decided > 100);
}

TEST_CASE("256 regressions give the code of one, and 256 gains give none") {
  auto fast = run_of({});
  auto slow = fast;
  for (int i = 0; i < 256; ++i) {
    fast.cases.push_back(timed(fmt::format("s/{}", i), around(100)));
    slow.cases.push_back(timed(fmt::format("s/{}", i), around(200)));
  }
  for (auto [old, now, code] :
       {std::tuple{fast, slow, ExitCode::regression}, {slow, fast, ExitCode::passed}}) {
    judge::OldCases cases;
    cases.add(old);
    judge::judge_run(now, cases);
    CHECK(judge::exit_code_of(now) == code);
  }
}

}  // namespace gpubench::test
