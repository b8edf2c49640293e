#include <deque>

#include "measure/loop_lengths.hpp"
#include "store/results_file.hpp"
#include "support/fake_runner.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"
#include "worker/busy_times.hpp"
#include "worker/plain_loop.hpp"

namespace gpubench::test {
namespace {

/// A loop on paper, in which each wait for the GPU takes 5 us.
struct PaperLoop final : worker::Clock {
  double now() override { return elapsed_ns; }

  CrossChecks time(const std::function<double(std::int64_t call)>& us_of_call,
                   std::int64_t most_in_a_row = 64, double longest_ns = 80 * millisecond) {
    const auto run = [&](std::int64_t count) {
      const double start = elapsed_ns;
      longest_batch = std::max(longest_batch, count);
      for (std::int64_t i = 0; i < count; ++i) elapsed_ns += us_of_call(++calls) * microsecond;
      elapsed_ns += 5 * microsecond;
      return elapsed_ns - start;
    };
    return worker::time_plain_loop(run, most_in_a_row, longest_ns, *this);
  }

  double elapsed_ns = 0;
  std::int64_t calls = 0;
  std::int64_t longest_batch = 0;
};

Verdict verdict_with(const CrossChecks& was, const CrossChecks& is, double time_ns = 3000) {
  auto old = timed("s/b", around(time_ns));
  auto now = old;
  old.timing.value().cross_checks = was;
  now.timing.value().cross_checks = is;
  judge::OldCases cases;
  cases.add(store::parse_results(store::to_json(run_of({old})), "baseline"));
  auto run = run_of({now});
  judge::judge_run(run, cases);
  return run.cases.at(0).verdict.value();
}

}  // namespace

TEST_CASE("a plain loop sees work that is rare, or that starts late") {
  const auto even = PaperLoop().time([](auto /*call*/) { return 20; });
  CHECK_EQ(even.alone_ns, 25'000);
  CHECK_EQ(even.loop_ns, 20'100);
  CHECK(PaperLoop().time([](auto call) { return call % 500 == 0 ? 40'000 : 20; }).loop_ns >
        3 * even.loop_ns);
  CHECK(PaperLoop().time([](auto call) { return call > 1500 ? 100 : 20; }).loop_ns >
        3 * even.loop_ns);
  const auto rare = [](auto call) { return call % 10'000 == 0 ? 800'000 : 20; };
  CHECK_EQ(PaperLoop().time(rare).loop_ns, even.loop_ns);
  CHECK(PaperLoop().time(rare, 64, 500 * millisecond).loop_ns > 3 * even.loop_ns);
}

TEST_CASE("a plain loop is short, and restores the data as often as it must") {
  PaperLoop slow;
  CHECK_EQ(slow.time([](auto /*call*/) { return 4e6; }).loop_ns, 4 * second);
  CHECK_EQ(slow.calls, 1);
  PaperLoop restored;
  restored.time([](auto /*call*/) { return 1; }, 1);
  CHECK_EQ(restored.longest_batch, 1);
  CHECK(restored.calls < 2100);
}

TEST_CASE("an equal time is no pass if a cross-check has grown manifold") {
  for (const auto each :
       {&CrossChecks::loop_ns, &CrossChecks::call_ns, &CrossChecks::alone_ns,
        &CrossChecks::fresh_ns, &CrossChecks::busy_ns, &CrossChecks::mean_busy_ns,
        &CrossChecks::fresh_busy_ns, &CrossChecks::unplanned_ns, &CrossChecks::legacy_ns,
        &CrossChecks::span_ns, &CrossChecks::instances_ns}) {
    CrossChecks was;
    was.*each = 40'000;
    auto is = was;
    is.*each = 100'000;
    CHECK(verdict_with(was, is).result == Outcome::same);
    is.*each = 200'000;
    CHECK(verdict_with(was, is).result == Outcome::undecided);
    CHECK_HAS(verdict_with(was, is).reason, "from 40.00 us to 200.0 us");
    CHECK(verdict_with({}, is).result == Outcome::same);
  }
  CHECK(verdict_with({.loop_ns = 3000}, {.loop_ns = 15'000}).result == Outcome::undecided);
  CHECK(verdict_with({.busy_ns = 1500}, {.busy_ns = 7500}, 1200).result == Outcome::undecided);
  CHECK(verdict_with({.span_ns = 4000}, {.span_ns = 20'000}).result == Outcome::undecided);
  CHECK(verdict_with({.program_ns = 3e8}, {.program_ns = 1.5e9}).result == Outcome::undecided);
  CHECK(verdict_with({.program_ns = 3e8}, {.program_ns = 1e9}).result == Outcome::same);
  CHECK(verdict_with({.stretch_ns = 5e6}, {.stretch_ns = 2.5e7}).result == Outcome::undecided);
  // The sum of six kernels that ran side by side.
  CHECK(verdict_with({.span_ns = 1e6}, {.span_ns = 6e6}, 6e6).result == Outcome::undecided);
}

TEST_CASE("a new kernel beside the measured ones is no pass, and other changes around them are") {
  const auto with = [](const std::vector<Ingredient>& beside, double others_ns) {
    const auto checks = [](const std::vector<Ingredient>& ingredients, double ns) {
      return CrossChecks{.span_ns = 1e6, .beside = Makeup{ingredients, ns}};
    };
    return verdict_with(checks({{.name = "gemm", .count = 1, .time_ns = 1e6}}, 9e6),
                        checks(beside, others_ns), 1e5);
  };
  const Ingredient gemm{.name = "gemm", .count = 1, .time_ns = 1e6};
  CHECK_HAS(with({gemm, {.name = "repack", .count = 1, .time_ns = 4e5}}, 9.4e6).reason,
            "right beside it takes 400.0 us, most of that in repack");
  CHECK_HAS(with({{.name = "gemm", .count = 2, .time_ns = 1.4e6}}, 9.4e6).reason, "in gemm");
  CHECK(with({gemm, {.name = "repack", .count = 1, .time_ns = 1e5}}, 9.1e6).reason.empty());
  CHECK(with({{.name = "renamed", .count = 1, .time_ns = 1e6}}, 9e6).reason.empty());
  CHECK(with({{.name = "gemm", .count = 1, .time_ns = 2e6}}, 10e6).reason.empty());
  CHECK_HAS(verdict_with({.span_ns = 1e6, .beside = Makeup{}},
                         {.span_ns = 1e6, .beside = Makeup{{gemm}, 1e6}})
                .reason,
            "right beside it");
}

TEST_CASE("a baseline and changed code get the long loop, and many cases share its time") {
  const auto length_of = [](std::size_t count, const char* fingerprint, judge::Purpose purpose) {
    const Case bench{.id = "s/b"};
    CaseResult old;
    old.fingerprint = "old";
    std::vector<CaseResult> results(count);
    std::deque<measure::CaseRun> runs;
    std::vector<measure::CasePair> pairs;
    for (auto& result : results) {
      runs.emplace_back(bench, result).add_build({.load = {.python = PythonLoad{}}});
      result.fingerprint = fingerprint;
      pairs.push_back({&runs.back(), &old});
    }
    return measure::loop_lengths(pairs, purpose)[&runs[0]] / millisecond;
  };
  using enum judge::Purpose;
  CHECK_EQ(length_of(1, "old", verdict), 80);
  CHECK_EQ(length_of(20, "new", verdict), 500);
  CHECK_EQ(length_of(50, "new", verdict), 200);
  CHECK_EQ(length_of(4, "", verdict), 250);
  CHECK_EQ(length_of(50, "", verdict), 80);
  CHECK_EQ(length_of(50, "old", baseline), 500);
}

TEST_CASE("work on the default stream between the branches would make them wait for each other") {
  const auto with_memsets_on = [](bool is_default) {
    std::vector<GpuWork> work;
    for (std::int64_t branch = 4; branch >= 1; --branch) {
      work.push_back({.stream = branch, .start_ns = 1, .end_ns = 101, .order = 2 * branch + 1});
      work.push_back({.stream = is_default ? 0 : branch, .end_ns = 1, .order = 2 * branch});
    }
    return worker::legacy_ns(work, {{.stream = 0}});
  };
  CHECK_EQ(with_memsets_on(false), 101);
  CHECK_EQ(with_memsets_on(true), 404);
}

TEST_CASE("new one-time work gets a note, and passes") {
  const auto verdict = verdict_with({.first_ns = 3000}, {.first_ns = 1e6});
  CHECK(verdict.result == Outcome::same);
  CHECK_HAS(join(verdict.notes, "\n"), "the first operation went from 3.000 us to 1.000 ms");
  CHECK(verdict_with({.first_ns = 1e6}, {.first_ns = 2e6}).notes.empty());
}

TEST_CASE("a plain loop is taken once, and again only while it looks far slower") {
  const auto loops_of = [](const std::vector<double>& readings_ns, Outcome expected) {
    struct Looping final : measure::Runner {
      std::vector<TaskResult> run(const Job& job) override {
        TaskResult result{.round = round_of(1000)};
        if (job.tasks.at(0).loop_ns > 0) result.cross_checks = {.loop_ns = readings.at(taken++)};
        return {result};
      }
      std::vector<double> readings;
      std::size_t taken = 0;
    } runner;
    runner.readings = readings_ns;
    auto old = timed("s/b", around(1000));
    old.timing.value().setup.chunk = 1;
    old.timing.value().cross_checks = {.loop_ns = 10'000};
    const Case bench{.id = "s/b"};
    Results now{.cases = {{}}};
    measure::CaseRun case_run(bench, now.cases[0]);
    case_run.add_build({.load = {.python = PythonLoad{}}});
    measure::Progress silent;
    measure::take_rounds({{&case_run, &old}}, now, judge::Purpose::verdict, runner, silent);
    judge::OldCases stored;
    stored.add({.cases = {old}});
    judge::judge_run(now, stored);
    CHECK(now.cases[0].verdict.value().result == expected);
    return runner.taken;
  };
  CHECK_EQ(loops_of({11'000}, Outcome::same), 1);
  CHECK_EQ(loops_of({90'000, 11'000}, Outcome::same), 2);
  CHECK_EQ(loops_of({90'000, 60'000, 70'000}, Outcome::undecided), 3);
}

}  // namespace gpubench::test
