// The real scheduling and ranking, on workers whose times are drawn. The random numbers are the
// project's own, so the counts are the same everywhere.

#include "measure/ranking.hpp"

#include <doctest/doctest.h>

#include <set>

#include "model/pattern.hpp"
#include "support/fake_runner.hpp"
#include "support/made_results.hpp"

namespace gpubench::test {
namespace {

struct Field {
  stats::Values times_ns;  ///< The true ones.
  double spread = 0.004;
  double round_offset = 0;  ///< The spread of an offset that all variants of a round share.
  bool heavy_tails = false;
};

struct Tally {
  int first_wins = 0;  ///< The runs in which the first variant is among the winners.
  int all_tie = 0;
  int slow_wins = 0;  ///< Those with a winner that is truly over 3% behind.
  double rounds = 0;  ///< Of an average variant.
};

Tally rank_often(const Field& field, int runs) {
  std::vector<Case> cases(field.times_ns.size());
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i].id = "s/b/v=" + std::to_string(i);
  const auto true_ns = [&](const std::string& id) {
    return field.times_ns.at(std::stoul(id.substr(6)));
  };
  std::uint64_t drawn = 0;
  const auto normal = [&] { return real_at({Element::f64, Fill::normal}, ++drawn); };
  const auto student = [&] {
    return normal() / std::sqrt(-std::log(unit_interval(scramble(++drawn))));
  };
  FakeRunner runner;
  double shared = 0;
  runner.on_round = [&] { shared = field.round_offset * normal(); };
  std::set<std::string> screened;
  bool only_first_rounds_screen = true;
  runner.measure = [&](const Task& task) {
    if (task.timing.screening != screened.insert(task.id).second) only_first_rounds_screen = false;
    const double noise =
        std::clamp(field.spread * (field.heavy_tails ? student() : normal()), -5.0, 5.0);
    return round_of(true_ns(task.id) * std::exp(shared + noise));
  };
  Tally tally;
  for (int run = 0; run < runs; ++run) {
    screened.clear();
    Results results;
    auto case_runs = measure::start_case_runs(
        [&] {
          std::vector<Case*> all;
          for (auto& bench : cases) all.push_back(&bench);
          return all;
        }(),
        std::vector<Built>(cases.size()), results.cases);
    std::vector<measure::CaseRun*> variants;
    for (auto& each : case_runs) variants.push_back(&each);
    measure::take_ranking_rounds(variants, {{"v"}}, results, runner, runner);
    const auto ranking = judge::rank_cases(results, {{"v"}}).at(0);
    const auto some_winner = [&](const auto& holds) {
      return std::ranges::any_of(
                 ranking.variants,
                 [&](const auto& each) { return each.wins() && holds(each.result->id); })
                 ? 1
                 : 0;
    };
    tally.first_wins += some_winner([&](const auto& id) { return id == cases[0].id; });
    tally.slow_wins +=
        some_winner([&](const auto& id) { return true_ns(id) > 1.03 * field.times_ns[0]; });
    tally.all_tie += std::ranges::all_of(ranking.variants, &judge::Variant::wins) ? 1 : 0;
    for (const auto& result : results.cases)
      tally.rounds += static_cast<double>(result.timing->rounds_ns.size()) / runs /
                      static_cast<double>(cases.size());
  }
  MESSAGE(runs, " runs: the best wins in ", tally.first_wins, ", all tie in ", tally.all_tie,
          ", a slow one wins in ", tally.slow_wins, "; rounds for each variant ", tally.rounds);
  CHECK(only_first_rounds_screen);
  return tally;
}

/// 100 variants, each 0.7% slower than the one before.
stats::Values staircase() {
  stats::Values times;
  for (int i = 0; i < 100; ++i) times.push_back(10000 * std::pow(1.007, i));
  return times;
}

}  // namespace

TEST_CASE("of 100 variants the best is among the winners, and clear losers get one round") {
  const auto tally = rank_often({staircase()}, 300);
  CHECK(tally.first_wins >= 297);
  CHECK_EQ(tally.slow_wins, 0);
  CHECK(tally.rounds < 2.5);
}

TEST_CASE("so it is with heavy tails, with a machine that drifts, and with a spread of 5%") {
  CHECK(rank_often({.times_ns = staircase(), .heavy_tails = true}, 200).first_wins >= 198);
  const auto drifting = rank_often({.times_ns = staircase(), .round_offset = 0.03}, 200);
  CHECK(drifting.first_wins >= 198);
  CHECK_EQ(drifting.slow_wins, 0);
  CHECK(rank_often({.times_ns = staircase(), .spread = 0.05}, 100).first_wins >= 99);
}

TEST_CASE("equal variants tie") {
  CHECK(rank_often({stats::Values(100, 10000)}, 100).all_tie >= 99);
  CHECK(rank_often({.times_ns = stats::Values(3, 10000), .spread = 0.02}, 500).all_tie >= 495);
}

TEST_CASE(
    "a variant whose one round looked slow gets more once the noise is known to be as large") {
  const auto places = stats::rank({{100, 112, 91}, {104, 93, 110}, {115}}, 2);
  CHECK_FALSE(places[2].is_behind);
  CHECK(places[2].wants_round);
  CHECK(stats::rank({{100, 100.1, 99.9}, {104, 104.1, 103.9}, {115}}, 2)[2].is_behind);
}

TEST_CASE("short states of NVBench tie no sooner than other variants") {
  auto run = run_of({timed("s/b/v=0", around(4000)), timed("s/b/v=1", around(4200))});
  for (auto& result : run.cases)
    result.timing->setup = {.method = Method::program, .cache = Cache::cold};
  CHECK_FALSE(judge::rank_cases(run, {{"v"}}).at(0).variants.at(1).wins());
}

}  // namespace gpubench::test
