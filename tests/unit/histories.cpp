#include <random>

#include "judge/history.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

/// The trend of 200 runs that spread by 0.5% around `level`.
judge::Trend trend_of(unsigned seed, const std::function<double(int)>& level) {
  std::mt19937 random(seed);
  std::normal_distribution noise(1.0, 0.005);
  judge::History history;
  for (int run = 0; run < 200; ++run)
    history.add("", run_of({timed("s/b", around(1000 * level(run) * noise(random)))}));
  return history.trends({}, 1).at(0);
}

}  // namespace

TEST_CASE("in 200 runs a step of 3% is found within one commit, and a flat series shows nothing") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO(seed);
    const int at = 5 + static_cast<int>(seed * 37 % 190);
    const auto trend = trend_of(seed, [&](int run) { return run < at ? 1 : 1.03; });
    REQUIRE_EQ(trend.steps.size(), 1);
    CHECK(std::abs(static_cast<int>(trend.steps[0].at) - at) <= 1);
    CHECK_EQ(trend.creep_pct, 0);
    CHECK(trend_of(seed + 1000, [](int) { return 1; }).is_flat());
  }
}

TEST_CASE("creep is told from steps, and a wild run from both") {
  const auto creeping = trend_of(1, [](int run) { return 1 + 0.0002 * run; });
  CHECK(creeping.steps.empty());
  CHECK(creeping.creep_pct == doctest::Approx(4).epsilon(0.1));
  const auto stairs = trend_of(2, [](int run) { return run < 60 ? 1 : run < 130 ? 1.03 : 1.06; });
  CHECK_EQ(stairs.steps.size(), 2);
  CHECK_EQ(stairs.creep_pct, 0);
  CHECK(trend_of(3, [](int run) { return run % 40 == 20 ? 3 : 1; }).is_flat());
  const auto sudden = trend_of(4, [](int run) { return run == 199 ? 3 : 1; });
  CHECK(sudden.steps.empty());
  CHECK_HAS(sudden.notes.at(0), "which the next may confirm");
}

TEST_CASE(
    "a history goes by date, follows a rename, and leaves out what was timed in another way") {
  judge::History history;
  const auto add = [&](const char* date, CaseResult result) {
    auto run = run_of({std::move(result)});
    run.environment = Provenance{.date = date};
    history.add(date, run);
  };
  auto renamed = timed("s/new", around(30));
  renamed.was = "s/old";
  add("2026-03", renamed);
  add("2026-02", timed("s/old", around(20)));
  auto cold = timed("s/old", around(90));
  cold.timing->setup.cache = Cache::cold;
  add("2026-01", cold);
  add("2026-04", {.id = "s/new", .status = Status::crashed});
  const auto trends = history.trends({}, 1);
  CHECK_HAS(trends.at(0).notes.back(), "it has failed in 1 run since 2026-03");
  REQUIRE_EQ(trends.size(), 1);
  CHECK_EQ(trends[0].points.size(), 2);
  CHECK_EQ(trends[0].points.back().time_ns, 30);
  CHECK_HAS(trends[0].notes.at(0), "cache was cold, now warm");
}

}  // namespace gpubench::test
