#include <cfenv>

#include "measure/measurement.hpp"
#include "model/chip_units.hpp"
#include "model/counter_sets.hpp"
#include "support/fake_runner.hpp"
#include "support/load_spec.hpp"
#include "support/made_results.hpp"
#include "worker/process_state.hpp"

// The policy that a GPU calls for, on a GPU on paper: tracing, falling back, and counters.

namespace gpubench::test {
namespace {

struct PaperGpu final : measure::Runner, measure::Progress {
  std::vector<TaskResult> run(const Job& job) override {
    std::vector<TaskResult> results;
    for (const auto& task : job.tasks) {
      auto& result = results.emplace_back();
      const bool explains = task.kind == TaskKind::count && task.counters.metrics.size() != 1;
      const auto step = explains ? "explain" : name_of(task.kind);
      if (steps.empty() || steps.back() != step) steps.push_back(step);
      if (task.kind == TaskKind::trace) result.seen_work = (traced ? traced() : seen);
      if (task.kind == TaskKind::capture) result = captured;
      if (task.kind == TaskKind::count) result.counters = counted;
      if (task.kind != TaskKind::time) continue;
      result.round = round_of(time_ns);
      result.round->method = task.timing.method;
      result.round->chunk = 16;
      result.audit.emplace();
    }
    return results;
  }

  /// Measures a call with these keys.
  CaseResult measure(const std::string& keys = {}, const Results& stored = {}) {
    spec::Specs specs{
        {{.cases = load_spec(
              "[[bench]]\nname = 'b'\ncall = 'f()'\ncounters = ['smsp__inst_executed.sum']\n" +
              keys)}}};
    judge::OldCases old;
    old.add(stored);
    steps.clear();
    const auto build = [&](const std::vector<Case*>& /*cases*/) {
      return std::vector{Built{.code = code, .load = {.program = BuiltProgram{.is_call = true}}}};
    };
    return measure::measure_against(specs.cases(), old,
                                    {.device = {.key = "test-gpu", .abilities = abilities}},
                                    judge::Purpose::verdict, {build, *this, *this, read_lines})
        .cases.at(0);
  }

  Code code;
  Abilities abilities = gpu_abilities;
  SeenWork seen{.work = {{.name = "k"}}};
  std::function<SeenWork()> traced;  ///< In place of `seen`.
  TaskResult captured{.seen_work = SeenWork{}};
  CounterReading counted{.values = {{counter::instructions, 500}}, .passes = 1};
  double time_ns = 10000;
  Strings steps;
  measure::LineReader read_lines;
};

std::string method_of(const CaseResult& result) {
  if (!result.timing) return result.reason;
  return name_of(result.timing->setup.method) + (result.timing->setup.fence ? ", fenced" : "");
}

}  // namespace

TEST_CASE("a device is asked only for what it can do, and counters come after all timing") {
  PaperGpu gpu;
  CHECK_EQ(gpu.measure().metrics.at(counter::instructions), 500);
  CHECK_EQ(join(gpu.steps, " "), "trace capture time count explain");
  gpu.abilities.count = false;
  CHECK_FALSE(gpu.measure().metrics.contains(counter::instructions));
  CHECK_EQ(join(gpu.steps, " "), "trace capture time");
  gpu.abilities.trace = false;
  gpu.measure();
  CHECK_EQ(join(gpu.steps, " "), "time");
}

TEST_CASE("diagnostic counters are read for a regression, also of a counter, and not for a pass") {
  PaperGpu gpu;
  const std::string gate = "gate.'smsp__inst_executed.sum' = '1%'";
  const auto stored = run_of({gpu.measure(gate)});
  CHECK(gpu.measure(gate, stored).verdict.value().result == Outcome::same);
  CHECK_EQ(gpu.steps.back(), "count");
  gpu.counted.values[counter::instructions] = 600;
  CHECK(gpu.measure(gate, stored).verdict.value().result == Outcome::regressed);
  CHECK_EQ(gpu.steps.back(), "explain");
  gpu.counted = {.problems = {{CounterFault::permission, "denied"}}};
  const auto denied = gpu.measure(gate, stored);
  CHECK(denied.verdict.value().gates.at(0).state == GateState::unevaluated);
  CHECK_EQ(denied.timing.value().time_ns, 10000);
}

TEST_CASE("only a regression is followed to its lines, in the kernel that lost most time") {
  PaperGpu gpu;
  gpu.read_lines = [&](const measure::CaseRun&, const std::string& kernel,
                       const std::string& commit) {
    gpu.steps.push_back(kernel + " since " + commit);
    return KernelListing{kernel, {{.file = "k.cu", .line = 7, .stalls = {{"wait", 9}}}}};
  };
  const auto kernel = [](const char* name, std::int64_t start, std::int64_t end) {
    return GpuWork{.name = name,
                   .start_ns = start,
                   .end_ns = end,
                   .launch = KernelLaunch{name, {1, 1, 1}, {1, 1, 1}}};
  };
  gpu.seen.work = {kernel("large", 0, 8000), kernel("small", 8000, 10000)};
  auto stored = run_of({gpu.measure()});
  stored.environment = Provenance{.commit = "abc"};
  gpu.measure({}, stored);
  CHECK_EQ(gpu.steps.back(), "count");

  gpu.time_ns = 13000;
  gpu.seen.work[1].end_ns = 13000;
  CHECK_EQ(gpu.measure({}, stored).verdict.value().places.at(0).line, 7);
  CHECK_EQ(gpu.steps.back(), "small since abc");

  // A fault of the engines takes nothing from the verdict.
  auto working =
      std::exchange(gpu.read_lines, [](auto&&...) -> KernelListing { throw Error("denied"); });
  const auto failed = gpu.measure({}, stored);
  CHECK(failed.verdict.value().result == Outcome::regressed);
  CHECK_HAS(join(failed.notes, "\n"), "the source lines could not be read: denied");

  // No line of a kernel is at fault for a new memset.
  gpu.read_lines = std::move(working);
  gpu.seen.work[1].end_ns = 10000;
  gpu.seen.work.push_back({.name = "memset", .start_ns = 10000, .end_ns = 13000});
  CHECK_EQ(gpu.measure({}, stored).verdict.value().causes.at(0).kind, "new_memset");
  CHECK_EQ(gpu.steps.back(), "explain");
}

TEST_CASE("the other revision's own counters are read only for a regression") {
  struct Sides final : measure::Runner, measure::Progress {
    std::vector<TaskResult> run(const Job& job) override {
      std::vector<TaskResult> results;
      for (const auto& task : job.tasks) {
        auto& result = results.emplace_back();
        if (task.kind == TaskKind::time) result.round = round_of(task.old_side ? 10000 : now_ns);
        if (task.kind != TaskKind::count) continue;
        result.counters.emplace();
        if (contains(task.counters.metrics, counter::sm_pct))
          result.counters->values[unit::key_of(unit::texture)] = task.old_side ? 5 : 90;
        old_counts += task.old_side ? 1 : 0;
      }
      return results;
    }
    double now_ns = 10000;
    int old_counts = 0;
  } gpu;
  const auto verdict = [&] {
    spec::Specs now{{{.cases = load_spec(empty_bench(""))}}};
    auto old = now;
    const auto build = [](const std::vector<Case*>& cases) {
      return std::vector<Built>(cases.size());
    };
    return measure::measure_paired(now.cases(), old.cases(), {},
                                   {.device = {.key = "test-gpu", .abilities = gpu_abilities},
                                    .compared_with = {{"HEAD", true, true}}},
                                   {build, gpu, gpu})
        .cases.at(0)
        .verdict.value();
  };
  CHECK(verdict().result == Outcome::same);
  CHECK_EQ(gpu.old_counts, 0);
  gpu.now_ns = 20000;
  CHECK_EQ(verdict().causes.at(0).kind, "busy_texture");
}

TEST_CASE("a limit on a metric made of a counter and the time is confirmed after the counters") {
  PaperGpu gpu;
  const auto result =
      gpu.measure("metrics.each = 'time_ns / smsp__inst_executed.sum'\ngate.each.max = 10");
  CHECK(result.verdict.value().result == Outcome::regressed);
  CHECK_EQ(result.timing.value().confirm_from, 5);
}

TEST_CASE("what a trace shows decides how a call is timed, or why it is not") {
  PaperGpu gpu;
  CHECK_EQ(method_of(gpu.measure()), "graph");
  gpu.seen.work[0].pageable = true;
  CHECK_EQ(method_of(gpu.measure()), "stream");
  gpu.seen.work[0] = {.launches_more = true};
  CHECK_EQ(method_of(gpu.measure()), "stream");
  CHECK_EQ(method_of(gpu.measure("method = 'activity'")), "stream, fenced");

  gpu.seen = {.work = {{}}, .other_streams = true};
  CHECK_EQ(method_of(gpu.measure()), "graph");
  gpu.captured.seen_work->work = {{}};
  CHECK_HAS(method_of(gpu.measure()), "a stream of its own");
  CHECK_EQ(method_of(gpu.measure("method = 'activity'")), "activity");
  gpu.seen.other_streams = false;
  gpu.captured = {Status::failed};
  CHECK_EQ(method_of(gpu.measure()), "stream");

  gpu.seen = {};
  CHECK_EQ(method_of(gpu.measure()), "the call enqueues no work on the GPU");
  gpu.seen.untraced = "no CUPTI";
  CHECK_EQ(method_of(gpu.measure()), "stream, fenced");
  CHECK_HAS(method_of(gpu.measure("method = 'activity'")), "needs CUPTI");
}

TEST_CASE("a first operation that does more fails only if a new process sees it too") {
  for (const int times : {1, 2}) {
    PaperGpu gpu;
    gpu.traced = [&, left = times]() mutable {
      return SeenWork{.work = gpu.seen.work, .shrinks = left-- > 0 ? "it shrinks" : ""};
    };
    CHECK_EQ(method_of(gpu.measure()), times == 1 ? "graph" : "it shrinks");
  }
}

TEST_CASE("a call that differs from one to the next fails if its chunk misses the heavy ones") {
  PaperGpu gpu;
  gpu.seen.mean_ns = 11000;
  CHECK_EQ(method_of(gpu.measure()), "graph");
  gpu.seen.mean_ns = 50000;
  CHECK_HAS(method_of(gpu.measure()), "a chunk of 16 misses some of it");
}

TEST_CASE("the state of a process shows a change of its floating-point mode") {
  const auto before = worker::process_state();
  std::fesetround(FE_UPWARD);
  CHECK_NE(worker::process_state(), before);
  std::fesetround(FE_TONEAREST);
  CHECK_EQ(worker::process_state(), before);
}

TEST_CASE("a launcher whose own time has come to dwarf the GPU's is no pass") {
  const auto with_launches = [](const char* hash, double ms) {
    auto result = timed("s/b", around(100'000));
    result.code = Code{hash};
    result.metrics["host_overhead_ms"] = 16 * ms;
    return result;
  };
  for (const auto& [now, outcome] : {std::pair{with_launches("b", 0.5), Outcome::undecided},
                                     {with_launches("b", 0.09), Outcome::same},
                                     {with_launches("a", 0.5), Outcome::undecided}}) {
    judge::OldCases old;
    old.add(run_of({with_launches("a", 0.005)}));
    auto run = run_of({now});
    judge::judge_run(run, old);
    CHECK(run.cases.at(0).verdict.value().result == outcome);
  }
}

TEST_CASE("a call's resources are those of the kernels that it launches, where that is known") {
  PaperGpu gpu;
  gpu.code.kernels = {{"k", {{"registers", 20}}}, {"idle", {{"registers", 200}}}};
  gpu.seen = {
      .work = {{.name = "k", .end_ns = 9, .launch = KernelLaunch{"k", {1, 1, 1}, {32, 1, 1}}},
               {.name = "memset"}},
      .peak_memory_bytes = 4096};
  const std::string gate = "gate.registers = { max = 32 }";
  const auto narrow = gpu.measure(gate);
  CHECK(narrow.verdict.value().result == Outcome::is_new);
  CHECK_EQ(narrow.metrics.at("registers"), 20);
  CHECK_EQ(narrow.metrics.at("launches"), 2);
  CHECK_EQ(narrow.metrics.at("peak_memory_bytes"), 4096);
  gpu.seen.varies = true;
  CHECK(gpu.measure(gate).verdict.value().result == Outcome::regressed);

  judge::OldCases stored;
  stored.add(run_of({narrow}));
  const auto checked = [&](const Code& code) {
    auto run = run_of({{.id = narrow.id, .code = code, .gates = narrow.gates}});
    judge::judge_resources(run, stored);
    return run.cases[0].verdict.value().result;
  };
  CHECK(checked(gpu.code) == Outcome::same);
  gpu.code.kernels[0].name = "renamed";
  CHECK(checked(gpu.code) == Outcome::regressed);
}

TEST_CASE("a user's code gets short rounds only once a full one has had no far slower samples") {
  const auto rounds = [](double mean_ns) {
    FakeRunner runner;
    std::string log;
    runner.measure = [&](const Task& task) {
      log += task.timing.may_end_early ? 's' : 'f';
      auto round = round_of(1000);
      round.mean_ns = mean_ns;
      return round;
    };
    runner.take({{.id = "s/b", .rounds = {.rounds = 3}}}, {});
    return log;
  };
  CHECK_EQ(rounds(1010), "fss");
  CHECK_EQ(rounds(5000), "fff");
}

}  // namespace gpubench::test
