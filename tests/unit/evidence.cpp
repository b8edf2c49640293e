#include "judge/judge.hpp"
#include "measure/case_run.hpp"
#include "smi/nvml.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

CaseResult clocked(double ns, double mhz, const std::string& hash) {
  auto result = timed("s/b", around(ns));
  result.timing->rounds_mhz = around(mhz);
  result.timing->rounds_cycles = around(ns * mhz / 1000);
  result.code = Code{hash};
  return result;
}

Verdict judge_against(const CaseResult& old, const CaseResult& now, bool paired = false) {
  judge::OldCases cases;
  cases.add(run_of({old}));
  auto run = run_of({now});
  judge::judge_run(run, paired ? judge::OldCases::paired(run_of({old})) : cases);
  return run.cases.at(0).verdict.value();
}

}  // namespace

TEST_CASE("where time moved and cycles did not, the clock moved") {
  const auto old = clocked(1000, 1980, "a");
  const auto unchanged = judge_against(old, clocked(1100, 1800, "a"));
  CHECK(unchanged.result == Outcome::same);
  CHECK_HAS(unchanged.reason, "the clock moved, from 1980 to 1800 MHz");
  const auto changed = judge_against(old, clocked(1100, 1800, "b"));
  CHECK(changed.result == Outcome::undecided);
  CHECK_HAS(changed.reason, "--against");
  CHECK(judge_against(old, clocked(1100, 1800, "b"), true).result == Outcome::regressed);
  CHECK(judge_against(old, clocked(1200, 1800, "a")).result == Outcome::regressed);
}

TEST_CASE("an unchanged hash is reported, and never replaces a measurement") {
  auto now = clocked(1100, 1980, "a");
  const auto verdict = judge_against(clocked(1000, 1980, "a"), now);
  CHECK(verdict.result == Outcome::regressed);
  CHECK_EQ(join(verdict.notes, ""), "device code unchanged");
  now.timing->other_cores = 1;
  CHECK_HAS(judge_against(clocked(1000, 1980, "a"), now).reason,
            "other programs kept 1 cores busy");
  CHECK(judge_against(clocked(1000, 1980, "b"), now).result == Outcome::regressed);
}

TEST_CASE("what excuses the time excuses a gate that is computed from it") {
  const auto old = clocked(1000, 1980, "a");
  for (const bool time_gated : {true, false}) {
    auto now = clocked(1100, 1980, "a");
    now.gates = Gates{.time = time_gated,
                      .metrics = {{.metric = "time_ns", .max = 1050, .follows_time = true}}};
    CHECK(judge_against(old, now).result == Outcome::regressed);
    now.timing->disturbance = "a neighbour";
    CHECK(judge_against(old, now).result == Outcome::undecided);
  }
}

TEST_CASE("a listed neighbour excuses only unchanged code, and a fence is another method") {
  for (const auto& [hash, outcome] :
       {std::pair{"a", Outcome::undecided}, {"b", Outcome::regressed}}) {
    judge::OldCases old;
    old.add(run_of({clocked(1000, 1980, "a")}));
    auto run = run_of({clocked(1100, 1980, hash)});
    run.other_users = {"nvidia-cuda-mps (pid 7)"};
    judge::judge_run(run, old);
    CHECK(run.cases.at(0).verdict->result == outcome);
  }
  auto fenced = clocked(1100, 1980, "a");
  fenced.timing->setup.fence = true;
  CHECK(judge_against(clocked(1000, 1980, "a"), fenced).result == Outcome::incomparable);
}

TEST_CASE("what is too good to be true is flagged") {
  CHECK_HAS(judge_against(clocked(1000, 1980, "a"), clocked(50, 1980, "b")).notes.at(0),
            "hardly plausible");

  const auto notes_at = [](std::int64_t bytes) {
    Case bench{.id = "s/b",
               .data = {.bytes = static_cast<double>(bytes)},
               .work = {.bytes = static_cast<double>(bytes)}};
    CaseResult result;
    measure::CaseRun case_run(bench, result);
    case_run.add_round({.round = Round{.samples_ns = {static_cast<double>(bytes) / 10000}}}, "");
    case_run.finish({.l2_bytes = 50 << 20, .peak_gib_s = 4000});
    return join(result.notes, "");
  };
  CHECK_HAS(notes_at(1 << 30), "above the memory's peak of 4000");
  CHECK_EQ(notes_at(1 << 20), "");
}

TEST_CASE("idle clocks are not throttling") {
  CHECK(smi::throttle_reasons(0x1 | 0x2).empty());
  CHECK_EQ(join(smi::throttle_reasons(0x4 | 0x20), ", "), "the power cap, heat");
}

}  // namespace gpubench::test
