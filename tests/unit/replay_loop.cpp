#include "counters/replay_loop.hpp"

#include <fmt/core.h>

#include <cmath>

#include "counters/pass_plan.hpp"
#include "model/chip_units.hpp"
#include "model/counter_sets.hpp"
#include "support/sandbox.hpp"
#include "worker/shared_passes.hpp"

namespace gpubench::test {
namespace {

/// A chip on which a metric named `u__N...` needs N passes of its own.
struct FakeProfiler final : counters::Profiler, counters::Catalog {
  std::string chip() const override { return "FAKE"; }
  std::optional<std::int64_t> passes(const Strings& names) override {
    std::int64_t total = 0;
    for (const auto& name : names) {
      if (name == counters::duration_metric) continue;
      if (!name.starts_with("u__")) return std::nullopt;
      total += name[3] - '0';
    }
    return total;
  }
  const Strings& base_names() override {
    static const Strings names{"u__1", "u__2", "u__3", "u__4", "u__5"};
    return names;
  }
  MetricInfo describe(const std::string& metric) override { return {metric}; }
  std::string suggest(const std::string& /*metric*/) override { return "u__1.sum"; }

  counters::Catalog& catalog() override { return *this; }
  void begin(const Strings& names) override {
    if (denied) throw counters::CounterError(CounterFault::permission, "denied");
    metrics = names;
    done = 0;
  }
  bool pass(const std::vector<counters::Range>& ranges) override {
    if (++done == fail_at) throw counters::CounterError(CounterFault::collection, "pass failed");
    for (const auto& range : ranges) {
      range.before();
      range.work();
    }
    last_ranges = ranges.size();
    return !endless && done == passes(metrics);
  }
  std::vector<std::vector<double>> decode() override {
    log += 'd';
    std::vector<std::vector<double>> all(last_ranges);
    for (auto& result : all) {
      result.assign(metrics.size(), values.at(decoded++ % values.size()));
      if (first_value) result[0] = *first_value;
    }
    return all;
  }
  void abandon() override { log += 'a'; }

  counters::Replay replay(char name, std::int64_t operations) {
    return {[this] { log += 'r'; }, [this, name] { log += name; }, operations};
  }
  CounterReading read(const CounterSettings& settings) {
    return counters::replay_counters(*this, settings, {replay('w', 10)}).at(0);
  }

  bool denied = false;
  bool endless = false;
  int fail_at = 0;
  std::vector<double> values{500};
  std::optional<double> first_value;
  Strings metrics;
  int done = 0;
  std::size_t decoded = 0;
  std::size_t last_ranges = 0;
  std::string log;
};

std::string problems_of(const CounterReading& reading) {
  std::string text;
  for (const auto& problem : reading.problems)
    text += name_of(problem.fault) + ": " + problem.message + "\n";
  return text;
}

}  // namespace

TEST_CASE("each pass starts from a reset, and a count is for one operation") {
  FakeProfiler profiler;
  const auto reading = profiler.read({{"u__2.sum", "u__1.avg.pct"}});
  CHECK_EQ(profiler.log, "rwrwrwd");
  CHECK_EQ(reading.passes, 3);
  CHECK(reading.values == Metrics{{"u__2.sum", 50}, {"u__1.avg.pct", 500}});
  CHECK_EQ(problems_of(reading), "");
}

TEST_CASE("a metric over the cap is left out and named, and later ones are still tried") {
  FakeProfiler profiler;
  const auto reading = profiler.read({{"u__5.sum", "u__4.sum", "u__3.sum"}, 8});
  CHECK_EQ(reading.passes, 8);
  CHECK(reading.values == Metrics{{"u__5.sum", 50}, {"u__3.sum", 50}});
  CHECK_HAS(problems_of(reading),
            "gpu_counter_pass_cap_error: u__4.sum was left out: with it 9 passes");
}

TEST_CASE("a profiler that never finishes is stopped at the cap, and nothing is decoded") {
  FakeProfiler profiler;
  profiler.endless = true;
  const auto reading = profiler.read({{"u__1.sum"}, 3});
  CHECK_EQ(profiler.log, "rwrwrwa");
  CHECK_EQ(reading.passes, 3);
  CHECK(reading.values.empty());
  CHECK_HAS(problems_of(reading), "gpu_counter_pass_cap_error");
}

TEST_CASE("a failure at any pass decodes nothing, and leaves the profiler fit for the next case") {
  for (int pass = 1; pass <= 4; ++pass) {
    FakeProfiler profiler;
    profiler.fail_at = pass;
    const auto reading = profiler.read({{"u__4.sum"}});
    CHECK(reading.values.empty());
    CHECK_EQ(problems_of(reading), "gpu_counter_collection_error: pass failed\n");
    CHECK_FALSE(mentions(profiler.log, "d"));
    CHECK(profiler.log.ends_with('a'));
  }
}

TEST_CASE("denied permission runs no pass") {
  FakeProfiler profiler;
  profiler.denied = true;
  CHECK_EQ(problems_of(profiler.read({{"u__1.sum"}})), "gpu_counter_permission_error: denied\n");
  CHECK_EQ(profiler.log, "a");
}

TEST_CASE("unknown and invalid names are named, and the others are collected") {
  FakeProfiler profiler;
  const auto reading = profiler.read({{"x__1.sum", std::string("u__1\0.sum", 9), "u__2.sum"}});
  CHECK(reading.values == Metrics{{"u__2.sum", 50}});
  CHECK_HAS(problems_of(reading), "gpu_counter_invalid_name: 'u__1\\x00.sum'");
  CHECK_HAS(problems_of(reading),
            "gpu_counter_metric_error: x__1.sum is not a metric of FAKE; did you mean 'u__1.sum'?");
}

TEST_CASE(
    "a value that is NaN or stuck is dropped; one zero is a value, and all zeros are a fault") {
  for (const double bad : {std::nan(""), 0x1p64}) {
    FakeProfiler profiler;
    profiler.first_value = bad;
    const auto reading = profiler.read({{"u__1.sum", "u__2.sum"}});
    CHECK(reading.values == Metrics{{"u__2.sum", 50}});
    CHECK_HAS(problems_of(reading), "gpu_counter_collection_error: u__1.sum read");
  }
  FakeProfiler profiler;
  profiler.first_value = 0;
  CHECK(profiler.read({{"u__1.sum"}}).values == Metrics{{"u__1.sum", 0}});
  profiler.values = {0};
  CHECK_HAS(problems_of(profiler.read({{"u__1.sum"}})), "every counter read zero");
}

TEST_CASE("several diagnostic samples give the median, and the cap holds for each") {
  FakeProfiler profiler;
  profiler.values = {900, 100, 200};
  const auto reading = profiler.read({{"u__2.sum"}, 2, 3});
  CHECK(reading.values == Metrics{{"u__2.sum", 20}});
  CHECK_EQ(reading.passes, 2);
}

TEST_CASE("a range that had to idle is scaled to the time for which the GPU was busy") {
  FakeProfiler profiler;
  profiler.values = {4000};
  profiler.first_value = 20;
  const std::string metric = "u__1.avg.pct_of_peak_sustained_elapsed";
  const auto reading =
      counters::replay_counters(profiler, {{metric}}, {{[] {}, [] {}, 1, 1000}}).at(0);
  CHECK_EQ(reading.values.at(metric), 80);
}

TEST_CASE("a range holds milliseconds of work") {
  const auto shape = [](const TimingSettings& timing, const char* metric, double ns) {
    const auto [batches, operations, warms_up] = counters::shape_of_range(timing, {{metric}}, ns);
    return fmt::format("{} x {}{}", batches, operations, warms_up ? ", warmed" : "");
  };
  CHECK_EQ(shape({}, "u__1.sum", 10000), "4 x 100, warmed");
  CHECK_EQ(shape({}, "u__1.sum", 500), "8 x 1024, warmed");
  CHECK_EQ(shape({}, "u__1.sum", 2 * millisecond), "1 x 4");
  CHECK_EQ(shape({}, "u__1.sum", second), "1 x 1");
  CHECK_EQ(shape({.method = Method::stream}, "u__1.sum", 16000), "1 x 500");
  CHECK_EQ(shape({.cache = Cache::cold}, "u__1.sum", 16000), "1 x 1");
  CHECK_EQ(shape({}, "u__sass_1.sum", 16000), "1 x 32");
}

TEST_CASE("cases that share passes each warm up before their range, and keep their own values") {
  FakeProfiler profiler;
  profiler.values = {500, 80};
  std::vector replays{profiler.replay('x', 10), profiler.replay('y', 4)};
  for (auto& replay : replays) replay.warm_up = [&] { profiler.log += 'u'; };
  const auto readings = counters::replay_counters(profiler, {{"u__2.sum"}}, replays);
  CHECK_EQ(profiler.log, "rurxruryrurxruryd");
  CHECK(readings.at(0).values == Metrics{{"u__2.sum", 50}});
  CHECK(readings.at(1).values == Metrics{{"u__2.sum", 20}});

  profiler.fail_at = 2;
  for (const auto& reading : counters::replay_counters(profiler, {{"u__2.sum"}}, replays)) {
    CHECK(reading.values.empty());
    CHECK_HAS(problems_of(reading), "pass failed");
  }
}

TEST_CASE("only plain launches with the same counters share passes, as far as memory allows") {
  const Task plain{.kind = TaskKind::count,
                   .workload = {.program = BuiltProgram{}, .buffers = {{.count = 1 << 18}}},
                   .counters = {{"u__1.sum"}},
                   .time_ns = 10000,
                   .may_share_passes = true};
  std::vector tasks(40, plain);
  const auto sharing = [&](std::int64_t mebibytes) {
    return worker::count_sharing(tasks, {.memory_bytes = mebibytes << 20});
  };
  CHECK_EQ(sharing(1000), counters::max_ranges);
  CHECK_EQ(sharing(80), 5);
  CHECK_EQ(sharing(1), 1);
  auto& third = tasks[2];
  SUBCASE("host code") { third.workload.program->library = "lib.so"; }
  SUBCASE("child kernels") { third.workload.program->launches_more = true; }
  SUBCASE("other counters") { third.counters.metrics = {"u__2.sum"}; }
  SUBCASE("another cap") { third.counters.max_passes = 3; }
  SUBCASE("a cold cache") { third.timing.cache = Cache::cold; }
  SUBCASE("a long operation") { third.time_ns = second; }
  SUBCASE("a second try") { third.may_share_passes = false; }
  CHECK_EQ(sharing(1000), 2);
}

TEST_CASE("the traffic that comes with each profiled launch is not shown as a kernel's") {
  // The first three figures of each row are an H100's.
  const auto read = [](double ns, double memory, double l2, double sm, double own_l2, double l1) {
    counters::PassPlan plan{
        .metrics = {counter::memory_pct, counter::l2_pct, counter::sm_pct},
        .request = {"m", "l", "s", counters::duration_metric, "own", "l1"},
        .units = {{unit::key_of(unit::l2), "own"}, {unit::key_of(unit::l1), "l1"}}};
    for (std::size_t i = 0; i < plan.metrics.size(); ++i)
      plan.on_chip[plan.metrics[i]] = plan.request[i];
    const auto reading = counters::reading_of(plan, {memory, l2, sm, ns, own_l2, l1});
    CHECK(reading.problems.empty());
    return fmt::format("{:g} {:g}", reading.values.at(counter::memory_pct),
                       reading.values.at(counter::l2_pct));
  };
  CHECK_EQ(read(782, 15.4, 17.6, 0.0015, 0, 0), "0 0");
  CHECK_EQ(read(986, 12.7, 15.4, 0.37, 0.5, 0.8), "0.8 0.5");
  // A small memset, a long kernel, and a copy engine keep their figures, as does a failed reading.
  CHECK_EQ(read(1269, 21, 27.6, 9.5, 9.7, 5), "21 27.6");
  CHECK_EQ(read(334222, 75.3, 75.3, 4.7, 7, 5), "75.3 75.3");
  CHECK_EQ(read(1000, 20, 25, 0, 0, 0), "20 25");
  CHECK_EQ(read(782, 15.4, 17.6, 0.0015, std::nan(""), 0), "15.4 17.6");
  // Shared memory's figure has nothing to do with the L2.
  CHECK_EQ(read(2000, 60, 8, 50, 0, 55), "60 0");
}

}  // namespace gpubench::test
