#include <cmath>

#include "judge/calibration.hpp"
#include "support/fake_runner.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

Results stored(const Strings& ids) {
  Results results;
  for (const auto& id : ids) {
    results.cases.push_back(timed(id, around(1000)));
    results.cases.back().timing->setup.chunk = 1;
  }
  return results;
}

/// The verdict of a paired run in which every measurement is 0.2% slower than the one before.
Verdict pair_under_drift(double old_ns, double new_ns, std::string& order) {
  Case old_case{.id = "old", .old_side = true};
  Case new_case{.id = "new", .rounds = {.rounds = 8}};
  Results old{.cases = {{}}};
  Results now{.cases = {{}}};
  measure::CaseRun old_run(old_case, old.cases[0]);
  measure::CaseRun new_run(new_case, now.cases[0]);
  FakeRunner runner;
  double drift = 1;
  runner.measure = [&](const Task& task) {
    order += task.id[0];
    drift *= 1.002;
    return round_of((task.id == "old" ? old_ns : new_ns) * drift);
  };
  measure::take_rounds({{&new_run, &old.cases[0], &old_run}}, now, judge::Purpose::verdict, runner,
                       runner);
  old.cases[0].id = "new";
  judge::judge_run(now, judge::OldCases::paired(old));
  return now.cases[0].verdict.value();
}

}  // namespace

TEST_CASE("a round with no samples is a failure, and never a pass") {
  FakeRunner runner;
  runner.measure = [](const Task& /*task*/) { return Round{.chunk = 1}; };
  const auto result = runner.take({{.id = "s/b"}}, stored({"s/b"})).cases.at(0);
  CHECK(result.status == Status::failed);
  CHECK_EQ(result.reason, "the worker took no samples");
}

TEST_CASE("rounds go on only for what is undecided, and a regression is measured again") {
  FakeRunner runner;
  runner.measure = [&](const Task& task) {
    return round_of(task.id == "s/slow"    ? 1100
                    : task.id == "s/noisy" ? 900 + 50 * (runner.rounds % 5)
                                           : 1000);
  };
  const auto results = runner.take(
      {{.id = "s/same"}, {.id = "s/slow"}, {.id = "s/noisy", .rounds = {.budget_ns = 2 * second}}},
      stored({"s/same", "s/slow", "s/noisy"}));
  CHECK_EQ(results.cases[0].timing->rounds_ns.size(), 3);
  CHECK_EQ(results.cases[1].timing->rounds_ns.size(), 5);
  CHECK_EQ(results.cases[1].timing->confirm_from, 3);
  CHECK_EQ(results.cases[2].timing->rounds_ns.size(), 8);
  CHECK_HAS(results.cases[2].verdict->reason, "after 8 rounds the precision is");
}

TEST_CASE("a slow spell that passes is no regression") {
  FakeRunner runner;
  runner.measure = [&](const Task&) { return round_of(runner.rounds <= 3 ? 1100 : 1000); };
  CHECK(runner.take({{.id = "s/a"}}, stored({"s/a"})).cases[0].verdict->result !=
        Outcome::regressed);
}

TEST_CASE("disturbed rounds are taken again for a while, and then the answer is undecided") {
  for (const int disturbed : {4, 1000}) {
    FakeRunner runner;
    runner.measure = [&](const Task&) {
      auto round = round_of(runner.rounds <= disturbed ? 1100 : 1000);
      if (runner.rounds <= disturbed) round.disturbance = "a neighbour";
      return round;
    };
    const auto verdict = runner.take({{.id = "s/a"}}, stored({"s/a"})).cases[0].verdict.value();
    CHECK_EQ(name_of(verdict.result) + verdict.reason,
             disturbed == 4 ? "same" : "undecideda neighbour");
    CHECK_EQ(runner.rounds, disturbed == 4 ? 7 : 16);
  }
}

TEST_CASE(
    "the sides of a pair take turns, so a drift cancels and swapping them mirrors the result") {
  std::string order;
  const auto slower = pair_under_drift(1000, 1100, order);
  CHECK(order.starts_with("onnoonno"));
  CHECK(slower.result == Outcome::regressed);
  CHECK(slower.change_pct.value() == doctest::Approx(10).epsilon(0.001));
  const auto faster = pair_under_drift(1100, 1000, order);
  CHECK(faster.result == Outcome::improved);
  CHECK(faster.change_pct.value() == doctest::Approx(-100.0 / 11).epsilon(0.001));
  CHECK(pair_under_drift(1000, 1000, order).result == Outcome::same);
}

TEST_CASE("a disturbed pair whose sides choose different chunks still comes to an end") {
  Case old_case{.id = "old"};
  Case new_case{.id = "new"};
  Results results{.cases = {{}, {}}};
  measure::CaseRun old_run(old_case, results.cases[0]);
  measure::CaseRun new_run(new_case, results.cases[1]);
  FakeRunner runner;
  runner.measure = [&](const Task& task) {
    REQUIRE(runner.rounds < 100);
    return Round{.chunk = task.timing.chunk.value_or(task.id == "old" ? 8 : 4),
                 .samples_ns = {1000},
                 .disturbance = "a neighbour"};
  };
  measure::take_rounds({{&new_run, results.cases.data(), &old_run}}, results,
                       judge::Purpose::verdict, runner, runner);
  CHECK_EQ(results.cases[1].timing.value().setup.chunk, 8);
}

TEST_CASE("calibration suggests a threshold that grows with the noise") {
  const auto figures = judge::calibrate(
      run_of({timed("s/quiet", around(1000)), timed("s/noisy", {980, 1020, 1000, 990, 1010})}));
  CHECK_EQ(figures.at(0).threshold_pct, 0.5);
  CHECK(figures.at(1).noise_pct == doctest::Approx(1.581).epsilon(0.001));
  CHECK(figures.at(1).detectable_pct > 3 * figures.at(1).noise_pct);
  CHECK_EQ(figures.at(1).threshold_pct, 10);
}

}  // namespace gpubench::test
