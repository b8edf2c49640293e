#include "judge/judge.hpp"
#include "judge/untimed.hpp"
#include "store/results_file.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

/// Why a case is no pass against a stored baseline; empty if it is one.
std::string reason_for(const CaseResult& old, const CaseResult& now) {
  judge::OldCases cases;
  cases.add(store::parse_results(store::to_json(run_of({old})), "baseline"));
  auto run = run_of({now});
  run.device.peak_gib_s = 4000;
  judge::judge_run(run, cases);
  const auto verdict = run.cases.at(0).verdict.value();
  CHECK(verdict.result != Outcome::regressed);
  return verdict.result == Outcome::undecided ? verdict.reason : "";
}

CaseResult doing(double ns, double elements, double written, double magnitude) {
  auto result = timed("s/b", around(ns));
  result.timing.value().work_done = {
      {elements / 2, elements / 2}, 4 * elements, {{"out", written, magnitude}}};
  return result;
}

CaseResult launching(const char* kernel, std::int64_t launches, double ns,
                     double unskipped_ns = 0) {
  auto result = timed("s/b", around(ns));
  result.timing.value().launches = launches;
  result.timing.value().cross_checks = {.unskipped_ns = unskipped_ns};
  result.code.emplace().makeup = {
      {{.name = kernel, .count = static_cast<double>(launches), .time_ns = ns}}};
  return result;
}

}  // namespace

TEST_CASE("a time that is kept down by less data, or by less output, is no pass") {
  const auto old = doing(8000, 800, 1, 1);
  CHECK_HAS(reason_for(old, doing(5000, 100, 1, 1)), "from 800 to 100 elements");
  CHECK_HAS(reason_for(old, doing(5000, 800, 0.125, 1)), "100% of 'out', and now writes 12.5%");
  CHECK_HAS(reason_for(old, doing(500, 800, 1, 0)), "'out' went from about 1 to about 0");
  CHECK_EQ(reason_for(old, doing(1100, 100, 1, 7)), "");
  CHECK_EQ(reason_for(old, doing(4400, 800, 0.5, 1)), "");
  CHECK_EQ(reason_for(old, doing(500, 800, 1, 1.1)), "");
  CHECK_EQ(reason_for(old, doing(8000, 800, 1, 2)), "");
  CHECK_EQ(reason_for(old, doing(8000, 1600, 0.5, 1)), "");
  auto smaller_table = old;
  smaller_table.timing.value().work_done.value().sizes[0] = 4;
  CHECK_EQ(reason_for(old, smaller_table), "");
  auto verified = doing(500, 800, 1, 2);
  verified.timing.value().work_done.value().is_verified = true;
  CHECK_EQ(reason_for(old, verified), "");
  CHECK_EQ(reason_for(timed("s/b", around(8000)), doing(500, 1, 0, 0)), "");
}

TEST_CASE("nor is one that has come to outrun the memory") {
  constexpr double elements = 64 << 20;
  CHECK_HAS(reason_for(doing(80'000, elements, 1, 1), doing(20'000, elements, 1, 1)),
            "cannot move its 256.0 MiB in 20.00 us");
  auto launcher = doing(20'000, elements, 1, 1);
  launcher.code.emplace().sets_own_grid = true;
  CHECK_EQ(reason_for(doing(80'000, elements, 1, 1), launcher), "");
  CHECK_EQ(reason_for(doing(400'000, elements, 1, 1), doing(70'000, elements, 1, 1)), "");
  CHECK_EQ(reason_for(doing(20'000, elements, 1, 1), doing(5000, elements, 1, 1)), "");
}

TEST_CASE("nor is one that is kept down by fewer launches, unless they were fused") {
  CHECK_HAS(reason_for(launching("k", 500, 5e7), launching("k", 100, 5e7)),
            "one launch went from 100.0 us to 500.0 us");
  for (const auto& [ns, is_doubted] : {std::pair{5e7, true}, {4e7, false}}) {
    auto reshaped = launching("k", 100, ns);
    reshaped.code.value().launch = "another grid";
    CHECK_EQ(!reason_for(launching("k", 500, 5e7), reshaped).empty(), is_doubted);
  }
  CHECK_EQ(reason_for(launching("k", 500, 5e7), launching("fused", 100, 4e7)), "");
  CHECK_HAS(reason_for(launching("k", 640, 2e7, 2.2e7), launching("fused", 10, 1e7, 1e8)),
            "'launch_skip'");
  CHECK_EQ(reason_for(launching("k", 640, 2e7, 2.2e7), launching("k", 640, 2e7, 1e8)), "");
}

TEST_CASE("nor is a loop of fixed duration that has fewer turns, unless waits were only removed") {
  const auto looping = [](std::int64_t launches, double bursts, bool varies, double span_ns = 1e8) {
    auto result = launching("k", launches, 9e7);
    result.timing.value().launches_vary = varies;
    result.timing.value().cross_checks = {.span_ns = span_ns, .bursts = bursts};
    return result;
  };
  CHECK_HAS(reason_for(looping(400, 400, true), looping(400, 80, false)),
            "from 400 iterations to 80");
  CHECK_HAS(reason_for(looping(400, 400, false), looping(405, 81, true)), "iterations");
  CHECK_EQ(reason_for(looping(400, 400, false), looping(396, 1, false)), "");
  CHECK_EQ(reason_for(looping(400, 400, true), looping(390, 390, true)), "");
  CHECK_EQ(reason_for(looping(400, 400, true), looping(200, 1, false, 5e7)), "");
  CHECK_EQ(reason_for(looping(400, 0, true), looping(400, 80, true)), "");
}

TEST_CASE("a few rounds that are manifold slower are no pass, unless the baseline had such") {
  const auto with_slow = [](std::size_t count) {
    std::vector<double> rounds(30, 1000);
    std::fill_n(rounds.begin(), count, 6000);
    return timed("s/b", rounds);
  };
  CHECK_HAS(reason_for(with_slow(0), with_slow(3)), "3 of its 30 rounds take 6.000 us or more");
  CHECK_EQ(reason_for(with_slow(0), with_slow(2)), "");
  CHECK_EQ(reason_for(with_slow(1), with_slow(3)), "");
}

TEST_CASE("a setting that both sides of a pair share is no pass, but is no old code either") {
  const auto old = timed("s/b", around(1000));
  auto now = old;
  now.products = {{.name = "the environment", .behind = "it differs", .unlike_other_side = true}};
  CHECK_HAS(reason_for(old, now), "use a stored baseline");
  CHECK_EQ(judge::old_code_used(old, now), "");
}

TEST_CASE("a project that has dropped the GPU's architecture is no pass") {
  const auto built_for = [](const char* arch) {
    auto result = timed("s/b", around(1000));
    result.code.emplace().project_arch = arch;
    return result;
  };
  CHECK_HAS(reason_for(built_for(as_built), built_for("sm_80")), "for only sm_80");
  CHECK_HAS(reason_for(built_for("sm_80"), built_for("sm_75")), "for only sm_75");
  CHECK_EQ(reason_for(built_for("sm_75"), built_for("sm_80")), "");
  CHECK_EQ(reason_for(built_for(""), built_for("sm_80")), "");
}

}  // namespace gpubench::test
