#include <fmt/core.h>

#include <algorithm>

#include "store/results_file.hpp"
#include "support/host_spec.hpp"
#include "support/made_results.hpp"

namespace gpubench::test {
namespace {

std::string verdicts_of(const Results& run) {
  Strings lines;
  for (const auto& result : run.cases)
    lines.push_back(result.id + " " + name_of(result.verdict.value().result));
  std::ranges::sort(lines);
  return join(lines, "\n");
}

std::string gbench_file(const std::vector<double>& times_us) {
  std::string rows =
      R"({"name": "BM_a/8_cv", "run_name": "BM_a/8", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN, "x": -Infinity, "time_unit": "us"},
    {"name": "BM_a_BigO", "run_type": "aggregate", "big_o": "N"}, {"name": "BM_NaN", "skipped": true, "skip_message": "NaN"})";
  for (const double us : times_us)
    rows += fmt::format(
        R"(, {{"name": "BM_a/8", "run_name": "BM_a/8", "run_type": "iteration", "real_time": {}, "time_unit": "us"}})",
        us);
  return R"({"context": {}, "benchmarks": [)" + rows + "]}";
}

std::string nvbench_file(double seconds) {
  return fmt::format(
      R"({{"meta": {{}}, "devices": [{{"id": 1, "name": "Another"}}, {{"id": 0, "name": "NVIDIA H200"}}], "benchmarks": [
    {{"name": "copy", "states": [{{"device": 0, "axis_values": [{{"name": "T", "value": "F32"}}, {{"name": "N", "value": "64"}}], "is_skipped": false, "summaries": [
      {{"tag": "nv/cold/time/gpu/stdev/relative", "data": [{{"name": "value", "value": "inf"}}]}},
      {{"tag": "nv/cold/time/gpu/mean", "data": [{{"name": "value", "type": "float64", "value": "{}"}}]}}]}}]}},
    {{"name": "odd", "states": [{{"device": 0, "axis_values": null, "summaries": null, "is_skipped": true, "skip_reason": "not here"}}]}}]}})",
      seconds);
}

}  // namespace

TEST_CASE("three shards, merged, give the cases and verdicts of one run") {
  const HostBox box;
  const auto write_spec = [&](const char* sizes, int slow) {
    box.write("s.toml", fmt::format("{}[[bench]]\nname = 'b'\nkernel = 'builtin:spin'\naxes.k = "
                                    "[{}]\nparams.ns = '20000 + 100 * k + if(k == {}, 60000, 0)'\n",
                                    steady_defaults, sizes, slow));
  };
  write_spec("1, 2, 3, 4, 5, 6", 0);
  box.host({"baseline", "update", "s.toml"}).exits(0);
  write_spec("2, 3, 4, 5, 6, 7", 4);
  const auto whole = box.results({"run", "s.toml", "--device", "host", "--ci"}, 1);
  for (const std::string index : {"1", "2", "3"})
    box.host({"run", "s.toml", "--ci", "--shard", index + "/3", "--out", "out/" + index + ".json"});
  const auto merged = box.results({"report", "out"}, 1);
  CHECK_EQ(verdicts_of(merged), verdicts_of(whole));
  CHECK_HAS(verdicts_of(merged), "k=1 missing\ns/b/k=2 same\ns/b/k=3 same\ns/b/k=4 regressed");
  CHECK_HAS(box.run({"report", "out/1.json", "out/3.json"}).exits(2).err, "shard 2/3 is missing");
  CHECK_HAS(box.run({"compare", "out", "out/1.json"}).exits(2).err, "shard 2/3 is missing");
  CHECK_HAS(box.run({"report", "out", "out/3.json"}).exits(2).err, "shard 3/3 is there twice");
  box.host({"run", "s.toml", "--filter", "*=2", "--ci", "--shard", "2/3", "--out", "out/2.json"})
      .exits(0);
  CHECK_HAS(box.run({"report", "out"}).exits(2).err, "different splits");
  for (const char* shard : {"0/3", "4/3", "x"})
    box.run({"list", "s.toml", "--shard", shard}).exits(2);
}

TEST_CASE("shards are balanced by the stored cost, and devices stand side by side") {
  const HostBox box;
  box.write("s.toml", "[[bench]]\nname = 'b'\nkernel = 'builtin:empty'\naxes.k = [1, 2, 3, 4]");
  auto stored = run_of({timed("s/b/k=1", around(1e3)), timed("s/b/k=2", around(1e3)),
                        timed("s/b/k=3", around(1e9)), timed("s/b/k=4", around(1e3))});
  box.write("baselines/test-gpu/s.json", store::to_json(stored));
  CHECK_EQ(box.run({"list", "s.toml", "--shard", "1/2"}).out, "s/b/k=3\n");
  stored.device.key = "other-gpu";
  box.write("other.json", store::to_json(stored));
  CHECK_HAS(box.run({"report", "baselines", "other.json", "--out", "both.json"}).exits(0).out,
            "s/b/k=3   1.000 s ok   1.000 s ok");
  CHECK_HAS(box.run({"report", "both.json", "--report", "csv"}).exits(0).out,
            "s/b/k=1,other-gpu,ok");
}

TEST_CASE("other tools' files are compared as they are, and too few runs are said to be") {
  const HostBox box;
  box.write("old.json", gbench_file(around(10)));
  box.write("new.json", gbench_file(around(13)));
  const auto slower = case_of(box.results({"compare", "old.json", "new.json"}, 1), "gbench/BM_a/8");
  CHECK_EQ(slower.timing->time_ns, 13000);
  CHECK_HAS(slower.notes.at(0),
            "too few independent runs for a firm verdict: 1, whose repetitions share a process");

  for (int run = 0; run < 4; ++run) {
    box.write(fmt::format("a/{}.json", run), nvbench_file(1e-5 + run * 1e-9));
    box.write(fmt::format("b/{}.json", run), nvbench_file(1.1e-5 + run * 1e-9));
  }
  CHECK_HAS(box.run({"compare", "a/0.json", "b/0.json", "--ci"}).exits(4).out,
            "too few independent runs");
  const auto pooled = box.results({"compare", "a", "b", "--ci"}, 1);
  CHECK_EQ(pooled.device.key, "nvidia-h200");
  CHECK(case_of(pooled, "nvbench/copy/N=64/T=F32").verdict->change_pct ==
        doctest::Approx(10).epsilon(0.01));
  CHECK(pooled.cases.at(0).notes.empty());
  box.run({"compare", "--old", "a/0.json", "a/0.json", "a/0.json", "--new", "b/0.json", "b/0.json",
           "--ci"})
      .exits(4);
  CHECK_HAS(box.run({"history", "a", "b"}).exits(0).out,
            "stepped +10.00% at b/0.json, after a/3.json");
  const auto local = [&](const char* date, double us) {
    return replace_all(gbench_file({us}), "{}",
                       fmt::format(R"({{"date": "2026-01-01T{}"}})", date));
  };
  box.write("zones/1.json", local("09:00:00-08:00", 20));
  box.write("zones/2.json", local("12:00:00+01:00", 10));
  CHECK_HAS(box.run({"history", "zones"}).exits(0).out, "10.00 us  20.00 us");
  box.write(
      "twins.json",
      R"({"benchmarks": [{"name": "a", "family_index": 0, "real_time": 1}, {"name": "a", "family_index": 1, "real_time": 9}]})");
  CHECK_EQ(case_of(box.results({"report", "twins.json"}), "a/namesake=2").timing->time_ns, 9);
  box.write("bad.json", replace_all(nvbench_file(1), "not here", "Unexpected error: x"));
  box.run({"report", "bad.json"}).exits(3);
  box.write("bad.json", R"({"meta": {}, "benchmarks": [7]})");
  CHECK_HAS(box.run({"report", "bad.json"}).exits(2).err, "is not as NVBench writes it");
}

TEST_CASE("bisect names the slow one of 16 commits, past one that does not build") {
  const HostBox box;
  box.git({"init", "--quiet"});
  box.write(".gitignore", ".cache\n");
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\nsource = 'work.cpp'\ncall = 'work()'\n");
  Strings commits;
  for (int i = 0; i < 16; ++i) {
    box.write("work.cpp",
              fmt::format("// {}\nvoid work() {{ unsigned x = 1; for (int i = 0; i < {}; ++i) {{ x "
                          "= x * x + 1; asm volatile(\"\" : \"+r\"(x)); }} }}{}\n",
                          i, i < 10 ? 10000 : 80000, i == 7 || i == 8 ? " oops" : ""));
    box.git({"add", "--all"});
    box.git({"commit", "--quiet", "-m", fmt::format("Change {}", i)});
    commits.push_back(box.git({"rev-parse", "HEAD"}));
  }
  const auto found =
      box.host({"bisect", "s.toml", "--good", commits[0], "--bad", "HEAD"}).exits(0).out;
  CHECK_HAS(found, "the first slow commit is\n  " + commits[10] + "  Change 10");
  CHECK_HAS(found, "build_failed");
  CHECK_EQ(box.git({"status", "--porcelain"}), "");
  CHECK_HAS(box.host({"bisect", "s.toml", "--good", commits[0], "--bad", commits[3]}).exits(4).err,
            "no case regressed");
  CHECK_HAS(box.host({"bisect", "s.toml", "--good", commits[7], "--bad", "HEAD"}).exits(3).err,
            "the baseline is build_failed");
  box.host({"bisect", "s.toml", "--good", "HEAD", "--bad", commits[0]}).exits(2);
}

}  // namespace gpubench::test
