#include <fmt/core.h>

#include <algorithm>

#include "gpu/programs.hpp"
#include "model/counter_sets.hpp"

namespace gpubench::test {
namespace {

CaseResult run_program(const Sandbox& box, const std::string& mode, const std::string& keys,
                       int code = 0, const std::string& program = test_program()) {
  box.write("s.toml", "[[bench]]\nname = 'b'\nrounds = 1\ncommand = ['" + program + "', '" + mode +
                          "']\n" + keys);
  return box.results({"run", "s.toml"}, code).cases.at(0);
}

std::int64_t line_marked(const std::string& mark) {
  const auto text = read_bytes(project_file("tests/gpu/planted.cu"));
  return 1 + std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(text.find(mark)),
                        '\n');
}

std::string texts_of(const std::vector<Finding>& fixes) {
  std::string text;
  for (const auto& fix : fixes) text += fix.kind + " " + fix.measured + "\n";
  return text;
}

}  // namespace

TEST_CASE("a command is timed by its kernels or by a range, with its children") {
  const Sandbox box;
  const auto kernels =
      run_program(box, "steps", "kernels = 'poly'\nlaunch_skip = 2\noperations = 9\ncounters = []")
          .timing.value();
  CHECK_EQ(kernels.launches, 18);
  const auto range =
      run_program(box, "steps", "range = 'step'\nlaunch_skip = 1\ncounters = []").timing.value();
  CHECK_EQ(range.launches, 18);
  CHECK(range.time_ns == doctest::Approx(kernels.time_ns).epsilon(0.1));
  CHECK_EQ(run_program(box, "fork", "counters = []").timing.value().launches, 60);
}

TEST_CASE("neither a loop of fixed duration nor a host function hides a slower step") {
  const Sandbox box;
  box.write("s.toml", fmt::format(R"([defaults]
rounds = 3
counters = []
gate.time = '50%'
[[bench]]
name = 'timed'
params.slow = 0
params.passes = '2 + 8 * slow'
command = ['{0}', 'timed', '{{passes}}']
[[bench]]
name = 'callback'
params.slow = 0
command = ['{0}', 'callback', '{{slow}}']
range = 'step')",
                                  test_program()));
  box.run({"baseline", "update", "s.toml"}).exits(0);
  const auto report = box.run({"run", "s.toml", "--ci", "--set", "slow=1"}).exits(4).out;
  CHECK_HAS(report, "its loop went from");
  CHECK_HAS(report, "the elapsed time went from");
}

TEST_CASE("a command's peak memory and launches can be gated") {
  const auto result = run_program(
      Sandbox(), "steps",
      "counters = []\ngate = { peak_memory_bytes = { max = '100MiB' }, launches = { max = 99 } }",
      1);
  CHECK_EQ(result.metrics.at("peak_memory_bytes"), 128 << 20);

  CHECK_EQ(result.metrics.at("launches"), 30);
}

TEST_CASE("a command that fails, matches nothing or loses records is a failure with its cause") {
  const Sandbox box;
  CHECK_HAS(run_program(box, "fail", "", 3).reason, "exit status 7");
  CHECK_HAS(run_program(box, "steps", "kernels = 'flash'", 3).reason,
            "no kernel that matches 'flash'; it has polynomial, tiny");
  CHECK_HAS(run_program(box, "vanish", "", 3).reason, "were lost");
}

TEST_CASE("kernel replay and application replay count the same") {
  const Sandbox box;
  const std::string keys =
      "kernels = 'poly'\nlaunch_skip = 2\nmax_passes = 3\ncounters = ['stable']\n";
  const auto by_kernel = run_program(box, "steps", keys);
  const auto by_application = run_program(box, "steps", keys + "replay = 'application'");
  CHECK_EQ(by_kernel.metrics.at(counter::load_sectors), 18 << 21);
  CHECK(by_application.metrics.at(replay_passes_metric) > 1);
  for (const auto& metric : counter_sets()[2].metrics)
    CHECK_EQ(by_application.metrics.at(metric), by_kernel.metrics.at(metric));
}

TEST_CASE("the counts of several processes add up, whether they take turns or run together") {
  const Sandbox box;
  for (const char* mode : {"fork", "together"}) {
    for (const std::string replay : {"kernel", "application"}) {
      INFO(std::string(mode), " ", replay);
      const auto result =
          run_program(box, mode,
                      fmt::format("kernels = 'poly'\ncounters = ['{}']\nreplay = '{}'",
                                  counter::load_sectors, replay));
      CHECK(result.counter_problems.empty());
      CHECK_EQ(result.metrics.at(counter::load_sectors), 40 << 21);
    }
  }
}

TEST_CASE("no refused launch, reset of the device or second context leads the counters astray") {
  const Sandbox box;
  for (const char* mode : {"refused", "reset", "context", "green_context", "green_stream"}) {
    INFO(std::string(mode));
    const auto result =
        run_program(box, mode, "counters = ['sm__ctas_launched.sum']", 0, odd_program());
    CHECK(result.counter_problems.empty());
    CHECK_EQ(result.metrics.at("sm__ctas_launched.sum"), 1 + 2);
  }
}

TEST_CASE("a launch into another context's stream is timed, and named as one that has no counts") {
  const auto result =
      run_program(Sandbox(), "stream", "counters = ['sm__ctas_launched.sum']", 0, odd_program());
  CHECK_EQ(result.timing.value().launches, 2);
  CHECK_FALSE(result.metrics.contains("sm__ctas_launched.sum"));
  CHECK_HAS(result.counter_problems.at(0).message, "a stream of another context");
}

TEST_CASE("a kernel that outlasts the command is named, and not waited for") {
  const Sandbox box;
  CHECK_HAS(run_program(box, "resident", "", 3, odd_program()).reason,
            "a kernel still ran 10 s after");
}

TEST_CASE("profile names a host sleep, a needless synchronisation and a copy that could overlap") {
  const Sandbox box;
  const auto results = box.results({"profile", "--", test_program(), "stalls"});
  const auto summary = results.cases.at(0).profile.value().summary.value();
  for (const char* kind : {"host_work", "needless_sync", "copy_could_overlap"})
    CHECK_HAS(texts_of(summary.fixes), kind);
  // What lies outside cudaProfilerStart and Stop is left out.
  CHECK_EQ(summary.kernels.size(), 1);
  CHECK_EQ(summary.kernels.at(0).count, 7);
  CHECK_HAS(case_of(results, "kernel=polynomial").diagnosis.value().reason, "compute-bound");
  CHECK_FALSE(results.telemetry.empty());
}

TEST_CASE("deep puts a strided load and a bank conflict on their source lines") {
  const Sandbox box;
  const auto profile = box.results({"profile", "--engine", "deep", "--", test_program(), "lines"})
                           .cases.at(0)
                           .profile.value();
  CHECK(profile.engine == Engine::deep);
  std::string found;
  for (const auto& listing : profile.listings) found += texts_of(listing.fixes);
  CHECK_HAS(found, "strided_access planted.cu:" +
                       std::to_string(line_marked("// the strided load")) + ":");
  CHECK_HAS(found, "bank_conflicts planted.cu:" +
                       std::to_string(line_marked("// the bank conflict")) + ":");
  const auto of_spec = box.run({"profile", project_file("tests/gpu/planted.toml"), "--set", "bad=1",
                                "--filter", "*bank*", "--engine", "deep"})
                           .exits(0)
                           .out;
  CHECK_HAS(of_spec, "const float value = tile[x][y];");
  CHECK_HAS(of_spec, "LDS");
}

}  // namespace gpubench::test
