#include "judge/baseline_update.hpp"
#include "judge/exit_code.hpp"
#include "judge/judge.hpp"
#include "judge/merge.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

Results judged(Results old, Results run) {
  judge::OldCases cases;
  cases.add(std::move(old));
  judge::judge_run(run, cases);
  return run;
}

Verdict verdict_of(const CaseResult& old, const CaseResult& now) {
  return judged(run_of({old}), run_of({now})).cases.at(0).verdict.value();
}

std::string outcome(const std::vector<double>& old, const std::vector<double>& now) {
  return name_of(verdict_of(timed("s/b", old), timed("s/b", now)).result);
}

int exit_code(Results run, bool ci, std::vector<Unchecked> allow = {}) {
  run.policy = Policy{ci, std::move(allow)};
  return static_cast<int>(judge::exit_code_of(run));
}

}  // namespace

TEST_CASE("a verdict follows the threshold and the interval") {
  CHECK_EQ(outcome(around(1000), around(1000)), "same");
  CHECK_EQ(outcome(around(1000), around(1010)), "same");
  CHECK_EQ(outcome(around(1000), around(1030)), "regressed");
  CHECK_EQ(outcome(around(1000), around(970)), "improved");
  CHECK_EQ(outcome(around(1000), around(1019.5)), "undecided");
  const auto verdict = verdict_of(timed("s/b", around(1000)), timed("s/b", around(1030)));
  CHECK(verdict.change_pct.value() == doctest::Approx(3));
  CHECK(verdict.interval_pct.at(0) > 2.5);
  CHECK(verdict.interval_pct.at(1) < 3.5);
}

TEST_CASE("too little or too noisy is undecided, never same") {
  CHECK_EQ(outcome({1000}, {1000}), "undecided");
  CHECK_EQ(outcome(around(1000), {2000}), "undecided");
  CHECK_EQ(outcome({900, 1100, 1000, 950, 1050}, {900, 1100, 1000, 950, 1050}), "undecided");
  CHECK_EQ(outcome(around(1000), {900, 1200, 1000, 950, 1150}), "undecided");
  CHECK_EQ(outcome({0, 0}, {0, 0}), "undecided");
}

TEST_CASE("another card excuses a little in unchanged code, and never makes it pass") {
  const auto on_card = [](const char* card, const char* hash, double ns) {
    auto result = timed("s/b", around(ns));
    result.environment = Provenance{.card = card};
    result.code = Code{.hash = hash};
    return result;
  };
  const auto old = on_card("GPU-1", "a", 1000);
  const auto excused = verdict_of(old, on_card("GPU-2", "a", 1046));
  CHECK_EQ(name_of(excused.result), "undecided");
  CHECK_HAS(excused.reason, "two cards");
  CHECK_EQ(name_of(verdict_of(old, on_card("GPU-2", "a", 1000)).result), "same");
  for (const auto& now :
       {on_card("GPU-1", "a", 1046), on_card("GPU-2", "b", 1046), on_card("GPU-2", "a", 1110)})
    CHECK_EQ(name_of(verdict_of(old, now).result), "regressed");
}

TEST_CASE("a short NVBench state is held to half a microsecond, unless its gate says otherwise") {
  const auto threshold = [](double ns, Cache cache, std::optional<double> own = {}) {
    auto old = timed("s/b", around(ns));
    old.timing->setup = {.method = Method::program, .cache = cache};
    auto now = timed("s/b", around(5 * ns));
    now.timing->setup = old.timing->setup;
    now.gates = Gates{.time_pct = own};
    const auto verdict = verdict_of(old, now);
    CHECK_EQ(name_of(verdict.result), "regressed");
    return verdict.threshold_pct.value();
  };
  CHECK_EQ(threshold(100'000, Cache::cold), 2);
  CHECK_EQ(threshold(10'000, Cache::cold), 5);
  CHECK_EQ(threshold(100, Cache::cold), 20);
  CHECK_EQ(threshold(10'000, Cache::cold, 1), 1);
  // Google Benchmark's manual time may be from any clock.
  CHECK_EQ(threshold(10'000, Cache::warm), 2);
}

TEST_CASE("one wild round changes nothing, on either side") {
  CHECK_EQ(outcome(around(1000), {1000, 1001, 1e7}), "same");
  CHECK_EQ(outcome({1000, 1001, 999, 1000, 1e7}, around(1050)), "regressed");
  CHECK_EQ(outcome(around(1000), {1050, 1051, 1049, 500}), "regressed");
}

TEST_CASE("one tick of the timer is no regression, and several are") {
  auto old = timed("s/b", {6144, 6144, 6144});
  auto now = timed("s/b", {7168, 7168, 7168});
  old.timing->setup.chunk = now.timing->setup.chunk = 1;
  CHECK_HAS(verdict_of(old, now).reason, "one step of the timer");
  now.timing->rounds_ns = {9216, 9216, 9216};
  CHECK(verdict_of(old, now).result == Outcome::regressed);
}

TEST_CASE("a regression that fresh rounds do not confirm is not reported") {
  auto now = timed("s/b", {1060, 1061, 1059, 1060, 1061, 1059, 1060, 1060, 1000, 1001});
  now.timing->confirm_from = 8;
  CHECK_HAS(verdict_of(timed("s/b", around(1000)), now).reason, "2 fresh rounds did not confirm");
}

TEST_CASE("different settings are incomparable, with the reason; different params are compared") {
  const auto old = timed("s/b", around(1000));
  auto now = old;
  now.timing->setup.method = Method::stream;
  now.timing->setup.chunk = 8;
  CHECK_EQ(verdict_of(old, now).reason, "method was graph, now stream; chunk was 16, now 8");
  now = old;
  now.timing->setup.fill = "zeros";
  now.timing->setup.seed = old.timing->setup.seed + 1;
  now.timing->setup.cache = Cache::cold;
  CHECK(verdict_of(old, now).result == Outcome::incomparable);
  for (const char* part :
       {"cache was warm, now cold", "fill was the default, now zeros", "seed was"})
    CHECK_HAS(verdict_of(old, now).reason, part);
  auto other = run_of({old});
  other.device.key = "another";
  CHECK(judged(run_of({old}), other).cases.at(0).verdict->result == Outcome::incomparable);

  auto before = old;
  auto after = old;
  before.params["k"] = "1";
  after.params["k"] = "2";
  before.timing->setup.chunk_auto = after.timing->setup.chunk_auto = true;
  after.timing->setup.chunk = 32;
  CHECK(verdict_of(before, after).result == Outcome::same);
  CHECK_EQ(join(verdict_of(before, after).notes, "; "), "k was 1, now 2; chunk was 16, now 32");
}

TEST_CASE("a gate on a metric is relative or absolute, and never passes unseen") {
  auto old = timed("s/b", around(1000));
  auto now = old;
  old.metrics = {{"a__n.sum", 1000}, {"gpu_gib_s", 100}};
  const auto state = [&](const Gate& gate, Metrics metrics) {
    now.gates = Gates{.metrics = {gate}};
    now.metrics = std::move(metrics);
    return name_of(verdict_of(old, now).gates.at(0).state);
  };
  CHECK_EQ(state({"a__n.sum", 1}, {{"a__n.sum", 1010}}), "passed");
  CHECK_EQ(state({"a__n.sum", 1}, {{"a__n.sum", 1011}}), "failed");
  CHECK(verdict_of(old, now).result == Outcome::regressed);
  CHECK_EQ(state({"a__n.sum", 1}, {{"a__n.sum", 1}}), "passed");
  CHECK_EQ(state({"a__n.sum", 1}, {}), "unevaluated");
  CHECK_EQ(state({"b__n.sum", 1}, {{"b__n.sum", 1}}), "unevaluated");
  CHECK_EQ(state({.metric = "gpu_gib_s", .min = 95}, {{"gpu_gib_s", 94}}), "failed");
  CHECK_EQ(state({.metric = "time_ns", .max = 999}, {}), "failed");
  const Gate rate{
      .metric = "gpu_gib_s", .worse_pct = 0.01, .higher_is_better = true, .follows_time = true};
  CHECK_EQ(state(rate, {{"gpu_gib_s", 99.95}}), "undecided");
  CHECK_EQ(state(rate, {{"gpu_gib_s", 99}}), "failed");
}

TEST_CASE("time = false reports the change without judging it") {
  auto now = timed("s/b", around(2000));
  now.gates = Gates{.time = false};
  const auto run = judged(run_of({timed("s/b", around(1000))}), run_of({now}));
  CHECK(run.cases.at(0).verdict->change_pct.value() == doctest::Approx(100));
  CHECK_EQ(exit_code(run, true), 0);
}

TEST_CASE("a case is missing only if the run should have had it") {
  const auto old =
      run_of({timed("s/a", around(1)), timed("s/b/n=1", around(1)), timed("t/c", around(1))});
  auto run = run_of({timed("s/b/n=2", around(1))});
  CHECK_EQ(judged(old, run).cases.size(), 4);
  run.selection = Selection{{"s/*"}, {"s/b/n"}};
  const auto cases = judged(old, run).cases;
  REQUIRE_EQ(cases.size(), 2);
  CHECK_EQ(cases[1].id, "s/a");
  CHECK(cases[1].is_missing());
}

TEST_CASE("exit codes rank failure, regression, then what went unchecked") {
  const auto old = run_of({timed("s/a", around(1000))});
  const auto same = timed("s/a", around(1000));
  const auto slow = timed("s/a", around(2000));
  const auto fresh = timed("s/b", around(1000));
  const CaseResult crashed{.id = "s/c", .status = Status::crashed};
  const CaseResult skipped{.id = "s/d", .status = Status::skipped};
  const CaseResult not_required{.id = "s/a", .status = Status::skipped, .skip_passes = true};
  CHECK_EQ(exit_code(judged(old, run_of({slow, fresh, crashed})), true), 3);
  CHECK_EQ(exit_code(judged(old, run_of({slow, fresh})), true), 1);
  CHECK_EQ(exit_code(judged(old, run_of({timed("s/a", around(500))})), true), 0);
  CHECK_EQ(exit_code(judged(old, run_of({same, fresh})), true), 4);
  CHECK_EQ(exit_code(judged(old, run_of({same, fresh})), false), 0);
  CHECK_EQ(exit_code(judged(old, run_of({same, fresh})), true, {Unchecked::is_new}), 0);
  CHECK_EQ(exit_code(judged(old, run_of({same, skipped})), true, {Unchecked::is_new}), 4);
  CHECK_EQ(exit_code(judged(old, run_of({fresh})), true, {Unchecked::is_new}), 4);
  CHECK_EQ(exit_code(judged(run_of({}), run_of({not_required, fresh})), true, {Unchecked::is_new}),
           0);
  CHECK_EQ(exit_code(judged(old, run_of({not_required, fresh})), true, {Unchecked::is_new}), 4);
  CHECK_EQ(exit_code(judged(old, run_of({not_required})), true), 4);
}

TEST_CASE("earlier runs pool their rounds only if they are of one commit") {
  const auto at = [](const char* commit, double ns) {
    auto run = run_of({timed("s/a", around(ns))});
    run.environment = Provenance{.commit = commit};
    return run;
  };
  Results merged;
  judge::merge_run(merged, at("abc", 1000));
  judge::merge_run(merged, at("abc", 1001));
  CHECK_EQ(merged.cases.at(0).timing->rounds_ns.size(), 10);
  judge::merge_run(merged, at("def", 2000));
  CHECK(merged.cases.at(0).timing->rounds_ns == around(2000));
}

TEST_CASE(
    "an earlier time stands for a later case that was not timed only if it is of the same work") {
  for (const std::string fingerprint : {"same", "other data"}) {
    auto earlier = run_of({timed("s/a", around(1000))});
    earlier.cases.at(0).fingerprint = fingerprint;
    Results merged;
    judge::merge_run(merged, earlier);
    judge::merge_run(merged, run_of({{.id = "s/a", .fingerprint = "same", .not_timed = true}}));
    CHECK_EQ(merged.cases.at(0).timing.has_value(), fingerprint == "same");
  }
}

TEST_CASE("rounds of old code are not stored with others, and do not hide among them") {
  const auto run_with = [](double ns, const Product& library) {
    auto run = run_of({timed("s/a", around(ns))});
    run.environment = Provenance{.commit = "abc"};
    run.cases[0].products = {library};
    return run;
  };
  const auto fresh = run_with(1000, {"lib", "new"});
  const auto stale = run_with(1001, {"lib", "new", "lib is older than lib.cpp", "1"});
  Results merged;
  judge::merge_run(merged, stale);
  judge::merge_run(merged, fresh);
  CHECK(merged.cases.at(0).timing->rounds_ns == around(1000));
  const auto pooled = judge::pool_runs({{"a", fresh}, {"b", stale}});
  CHECK_EQ(exit_code(judged(run_with(1000, {"lib", "old"}), pooled), true), 4);
}

TEST_CASE("an accept excuses only its own share of the work that the time leaves out") {
  const auto outcome = [](double accept_pct, double mean_ns, const char* flag) {
    auto old = timed("s/b", around(1000));
    auto now = old;
    old.timing.value().least_mean_ns = 1000;
    old.code = Code{.optimisation = "-O3"};
    now.timing.value().least_mean_ns = mean_ns;
    now.code = Code{.optimisation = flag};
    now.gates = Gates{.overrides = {{"why", accept_pct}}};
    judge::OldCases cases;
    cases.add(run_of({old}));
    auto run = run_of({now});
    judge::judge_run(run, cases);
    return name_of(run.cases.at(0).verdict.value().result);
  };
  CHECK_EQ(outcome(30, 6000, "-O3"), "undecided");
  CHECK_EQ(outcome(500, 6000, "-O3"), "same");
  CHECK_EQ(outcome(30, 1000, no_optimisation), "undecided");
}

}  // namespace gpubench::test
