#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

CaseResult count(const Sandbox& box, const std::string& keys, const Strings& flags = {},
                 int code = 0) {
  box.write("s.toml", "[[bench]]\nname = 'b'\nrounds = 1\n" + keys);
  Strings arguments{"run", "s.toml"};
  append(arguments, flags);
  return box.results(arguments, code).cases.at(0);
}

constexpr const char* large_copy = "kernel = 'builtin:memcpy'\nparams.bytes = '256MiB'\n";

}  // namespace

TEST_CASE("the default set tells memory work from arithmetic and tensor work") {
  const Sandbox box;
  const auto copy = count(box, large_copy).metrics;
  CHECK(copy.at("gpu_memory_peak_pct") > 70);
  CHECK(copy.at("gpu_sm_peak_pct") < 50);
  CHECK(copy.at(replay_passes_metric) <= 16);
  const auto mma = count(box, "kernel = 'builtin:mma'\nparams.iterations = 500\n").metrics;
  CHECK(mma.at("gpu_tensor_active_pct") > 45);
  CHECK(mma.at("gpu_memory_peak_pct") < 10);
}

TEST_CASE("counts are exact for one operation, and agree with the declared work") {
  const Sandbox box;
  const std::string ffma = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum";
  const auto fma =
      count(box, "kernel = 'builtin:fma'\nparams.iterations = 100\ndiagnostic_samples = 3\n",
            {"--counters", ffma});
  CHECK_EQ(2 * fma.metrics.at(ffma), fma.work->flops);
  const auto saxpy = count(box, "kernel = 'builtin:saxpy'\nparams.n = '1Mi'\n",
                           {"--counters", "sm__ctas_launched.sum"});
  CHECK_EQ(saxpy.metrics.at("sm__ctas_launched.sum"), 4096);
}

TEST_CASE("cases that share their passes read what they read alone") {
  const Sandbox box;
  box.write("s.toml", R"([[bench]]
name = "b"
kernel = "builtin:saxpy"
axes.n = ["64Mi", "1Mi", "4Ki"]
rounds = 1
counters = ["default", "sm__ctas_launched.sum", "dram__bytes_read.sum"]
)");
  const auto together = box.results({"run", "s.toml"}).cases;
  const auto alone = box.results({"run", "s.toml", "--isolate"}).cases;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& metrics = together.at(i).metrics;
    CHECK_EQ(metrics.at("sm__ctas_launched.sum"), std::array{262144, 4096, 16}.at(i));
    for (const auto* share : {"gpu_memory_peak_pct", "gpu_sm_peak_pct"})
      CHECK(std::abs(metrics.at(share) - alone.at(i).metrics.at(share)) < 3);
  }
  // The case before it has emptied the cache in each pass.
  CHECK(together.at(1).metrics.at("dram__bytes_read.sum") < 8192);
}

TEST_CASE("under a cap, what fits is right and what does not is named") {
  const Sandbox box;
  const auto all = count(box, large_copy).metrics;
  const auto cap = static_cast<int>(all.at(replay_passes_metric)) - 1;
  const auto capped = count(box, large_copy + ("max_passes = " + std::to_string(cap)));
  CHECK(capped.metrics.at(replay_passes_metric) <= cap);
  CHECK_EQ(capped.metrics.at("gpu_counter_pass_cap_error"), 1);
  CHECK_HAS(capped.counter_problems.at(0).message, "was left out");
  CHECK(capped.metrics.at("gpu_memory_peak_pct") ==
        doctest::Approx(all.at("gpu_memory_peak_pct")).epsilon(0.05));
}

TEST_CASE("bad names are reported, and the good ones collected") {
  const Sandbox box;
  const auto metrics =
      count(box, large_copy +
                     std::string(R"(counters = ["no__such.sum", "a__\u0000b", "dram__bytes.sum"])"))
          .metrics;
  CHECK_EQ(metrics.at("gpu_counter_metric_error"), 1);
  CHECK_EQ(metrics.at("gpu_counter_invalid_name"), 1);
  CHECK(metrics.at("dram__bytes.sum") == doctest::Approx(1 << 29).epsilon(0.05));
}

TEST_CASE("a run takes evidence for a case that an update would store, and for no other") {
  const Sandbox box;
  const std::string keys =
      "kernel = 'builtin:empty'\nparams.w = 100\nmetrics.cost = 'w'\n"
      "gate = { time = false, cost = '1%' }";
  CHECK_FALSE(count(box, keys, {"--out", "new.json"}).evidence.empty());
  box.run({"baseline", "update", "s.toml", "--from", "new.json"}).exits(0);
  CHECK(count(box, keys).evidence.empty());
  CHECK_FALSE(count(box, keys, {"--set", "w=50"}).evidence.empty());
}

TEST_CASE("without CUPTI timing still runs, and only a gated counter changes the exit code") {
  Sandbox box;
  box.environment["GPUBENCH_CUPTI"] = "/nonexistent/libcupti.so";
  const Strings strict{"--ci", "--allow", "new"};
  const auto result = count(box, large_copy, strict);
  CHECK(result.timing.has_value());
  CHECK_EQ(result.metrics.at("gpu_counter_profiler_error"), 1);
  count(box, large_copy + std::string("gate.gpu_memory_peak_pct = { min = 1 }"), strict, 4);
}

}  // namespace gpubench::test
