#include <fmt/core.h>

#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "support/host_spec.hpp"
#include "support/made_results.hpp"

// Merging keeps each fact with its run.

namespace gpubench::test {
namespace {

std::string gbench_row(const std::string& name, double ns,
                       const std::string& more = R"(, "run_type": "iteration")") {
  return fmt::format(R"({{"name": "{}", "real_time": {}, "time_unit": "ns"{}}})", name, ns, more);
}

std::string gbench_rows(const std::string& name, double ns,
                        const std::string& more = R"(, "run_type": "iteration")") {
  return join({gbench_row(name, ns, more), gbench_row(name, ns + 0.1, more),
               gbench_row(name, ns + 0.2, more)},
              ",");
}

std::string gbench_file(const Strings& rows, const std::string& executable = "bench") {
  return fmt::format(R"({{"context": {{"executable": "{}"}}, "benchmarks": [{}]}})", executable,
                     join(rows, ","));
}

/// A state for each of the GPUs, which are of two models.
std::string nvbench_file(const std::map<int, double>& seconds) {
  Strings states;
  for (const auto& [gpu, time] : seconds)
    states.push_back(fmt::format(
        R"({{"device": {}, "summaries": [{{"tag": "nv/cold/time/gpu/mean", "data": [{{"name": "value", "value": "{}"}}]}}]}})",
        gpu, time));
  return R"({"devices": [{"id": 0, "name": "A"}, {"id": 1, "name": "B"}], "benchmarks": [{"name": "k", "states": [)" +
         join(states, ",") + "]}]}";
}

}  // namespace

TEST_CASE("merged runs end as the worst of them did, in any order") {
  const Sandbox box;
  const auto part = [&](const std::string& name, const Policy& policy, CaseResult result) {
    result.id = name + "/a";
    auto run = run_of({result});
    run.policy = policy;
    box.write(name, store::to_json(run));
  };
  auto unstored = timed("", around(100));
  unstored.verdict = Verdict{.result = Outcome::is_new};
  part("allowing", {true, {Unchecked::is_new}}, unstored);
  part("strict", {true}, unstored);
  part("local", {false}, unstored);
  part("idle", {true}, {.status = Status::skipped, .skip_passes = true});
  for (const auto& [other, code] :
       {std::pair{"strict", 4}, {"local", 0}, {"idle", 4}, {"allowing", 0}}) {
    box.run({"report", "allowing", other}).exits(code);
    box.run({"report", other, "allowing", "--out", "whole"}).exits(code);
    box.run({"report", "whole"}).exits(code);
    box.run({"report", "whole", "--no-ci"}).exits(0);
  }
  box.run({"report", "allowing", "local", "--ci"}).exits(4);
}

TEST_CASE("a case that one run misses and another skips fails if either run says so") {
  const Sandbox box;
  const auto part = [&](const std::string& name, const Policy& policy, const CaseResult& result) {
    auto run = run_of({timed(name + "/own", around(100)), result});
    run.policy = policy;
    box.write(name, store::to_json(run));
  };
  const CaseResult skipped{.id = "s/a", .status = Status::skipped};
  auto missing = skipped;
  missing.verdict = Verdict{.result = Outcome::missing};
  for (const bool may_miss : {false, true}) {
    for (const bool may_skip : {false, true}) {
      part("misses", {true, {may_miss ? Unchecked::missing : Unchecked::stale}}, missing);
      part("skips", {true, {may_skip ? Unchecked::skipped : Unchecked::stale}}, skipped);
      box.run({"report", "misses", "skips"}).exits(may_miss && may_skip ? 0 : 4);
      box.run({"report", "skips", "misses"}).exits(may_miss && may_skip ? 0 : 4);
    }
  }
}

TEST_CASE("an accept that the baseline has absorbed stays spent when it is edited") {
  const Sandbox box;
  const auto file = [&](const std::string& name, double ns,
                        const std::vector<Override>& overrides) {
    auto result = timed("s/a", around(ns));
    result.gates = Gates{.overrides = overrides};
    return box.write(name, store::to_json(run_of({result}))).string();
  };
  const auto old = file("old", 100, {{"why", 50}});
  for (const Override& edited : {Override{"why?", 50}, {"why", 45}, {"why", 55}})
    box.run({"compare", old, file("new", 130, {edited})}).exits(1);
  box.run({"compare", old, file("new", 130, {{"why", 100}})}).exits(0);
  box.run({"compare", old, file("new", 130, {{"why", 50}, {"once more", 40}})}).exits(0);
}

TEST_CASE("another device's entries stay that device's") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const auto file = store::find_baselines(box.path("baselines"), "s").at(0);
  auto foreign = store::read_results(file);
  foreign.device.key = "another";
  box.write("baselines/another/s.json", store::to_json(foreign));
  CHECK_HAS(box.run({"compare", "baselines", file}).exits(0).out, "s/a");
  write_file(file, store::to_json(foreign));
  box.host({"baseline", "update", "s.toml", "--filter", "s/a"}).exits(0);
  CHECK_HAS(box.host({"run", "s.toml", "--ci", "--filter", "s/b"}).exits(4).out,
            "the device was another");
}

TEST_CASE("one repetition that is skipped hides neither a slowdown nor an error") {
  const Sandbox box;
  const auto skip = gbench_row("a", 0, R"(, "skipped": true, "skip_message": "busy")");
  const auto old =
      box.write("old.json", gbench_file({gbench_rows("a", 100), gbench_rows("b", 100)}));
  const auto judged = [&](Strings rows) {
    rows.push_back(gbench_rows("b", 100));
    return box.run({"compare", old, box.write("new.json", gbench_file(rows)), "--ci"});
  };
  CHECK_HAS(judged({gbench_rows("a", 500), skip}).exits(1).out, "a repetition was skipped: busy");
  judged({gbench_row("a", 0, R"(, "error_occurred": true)"), skip}).exits(3);
  CHECK_HAS(judged({skip}).exits(4).out, "1 missing");
}

TEST_CASE("old aggregates are no cases, and a counter may have any name") {
  const Sandbox box;
  box.write("r.json", gbench_file({gbench_rows("a", 100, ""), gbench_row("a_mean", 100, ""),
                                   gbench_row("a_stddev", 0.1, ""), gbench_row("a_BigO", 1, ""),
                                   gbench_row("a_RMS", 1, ""),
                                   gbench_rows("row_mean", 100, R"(, "rms": 2, "format": NaN)")}));
  const auto results = box.results({"report", "r.json"});
  CHECK_EQ(results.cases.size(), 2);
  for (const char* id : {"a", "row_mean"})
    CHECK_EQ(case_of(results, id).timing.value().rounds_ns.size(), 3);
}

TEST_CASE("benchmarks of one name in different programs are never pooled") {
  const Sandbox box;
  for (const std::string side : {"old", "new"}) {
    box.write(side + "/1.json",
              gbench_file({gbench_rows("a", side == "old" ? 100 : 500)}, "small/bench"));
    box.write(side + "/2.json", gbench_file({gbench_rows("a", 9000)}, "large/bench"));
    box.write(side + "/3.json", gbench_file({gbench_rows("a", 70)}, side + "/other"));
  }
  const auto results = box.results({"compare", "old", "new"}, 1);
  CHECK(case_of(results, "a/program=small%2Fbench").verdict.value().result == Outcome::regressed);
  CHECK_EQ(box.results({"report", "old"}).cases.size(), 3);
  CHECK_HAS(box.run({"history", "old", "new"}).out, "a/program=other");
}

TEST_CASE("one GPU of NVBench's two is matched, and a file that is too old is named") {
  const Sandbox box;
  box.write("both.json", nvbench_file({{0, 1e-4}, {1, 2e-4}}));
  box.write("one.json", nvbench_file({{1, 6e-4}}));
  const auto results = box.results({"compare", "both.json", "one.json"});
  CHECK_EQ(results.cases.size(), 1);
  CHECK_EQ(case_of(results, "k").verdict.value().change_pct.value(), 200);
  CHECK(case_of(box.results({"compare", "one.json", "both.json"}), "k")
            .verdict.value()
            .change_pct.value() < -66);
  box.write(
      "early.json",
      R"({"devices": [], "benchmarks": [{"name": "k", "states": [{"summaries": {"Average GPU Time": {}}}]}]})");
  CHECK_HAS(box.run({"report", "early.json"}).exits(2).err, "too old to read");
  box.write("early.json", R"({"devices": [], "benchmarks": [{"name": "k", "states": {"a": {}}}]})");
  CHECK_HAS(box.run({"report", "early.json"}).exits(2).err, "too old to read");
}

TEST_CASE("compare goes by its own flags, whatever those of the runs were") {
  const Sandbox box;
  box.write("old", store::to_json(run_of({timed("s/a", around(100))})));
  auto strict = run_of({timed("s/a", around(100))});
  strict.policy = Policy{true};
  box.write("strict", store::to_json(strict));
  box.write("local", store::to_json(run_of({timed("s/b", around(100))})));
  box.run({"compare", "--old", "old", "--new", "strict", "local", "--ci"}).exits(4);
  box.run({"compare", "--old", "old", "--new", "strict", "local", "--ci", "--allow", "new"})
      .exits(0);
}

}  // namespace gpubench::test
