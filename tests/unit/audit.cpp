#include "worker/audit.hpp"

#include "support/fake_runner.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

/// A case on paper, whose operation takes a time that depends on what ran before it.
struct AuditedCase final : worker::AuditedSubject {
  struct OneTimer final : worker::Timer {
    explicit OneTimer(AuditedCase& owner) : subject(owner) {}
    std::optional<worker::Reading> time() override {
      subject.replayed = std::exchange(used, true);
      const double ns = 3000 + subject.operation_ns();
      const double mhz = subject.mhz();
      subject.run_plain(1);
      return worker::Reading{ns * 2000 / mhz, mhz, subject.interrupted};
    }
    AuditedCase& subject;
    bool used = false;
  };

  void refresh() override {
    since_reset = since_refresh = 0;
    warm = false;
  }
  void reset() override {
    since_reset = 0;
    warm = false;
  }
  void evict() override { warm = false; }
  bool restores_data() const override { return true; }
  double run_plain(std::int64_t count) override {
    since_reset += count;
    since_refresh += count;
    warm = true;
    return 0;
  }
  std::unique_ptr<worker::Timer> timer(Method /*method*/, std::int64_t /*count*/) override {
    return std::make_unique<OneTimer>(*this);
  }

  std::optional<Audit> audit(double in_chunk_ns = 100'000, const Task& task = {}) {
    return worker::audit_round(*this, task, {.chunk = 8, .samples_ns = {in_chunk_ns}}, notes);
  }

  std::function<double()> operation_ns = [] { return 100'000; };
  std::function<double()> mhz = [] { return 2000; };
  std::int64_t since_reset = 0;
  std::int64_t since_refresh = 1;
  bool replayed = false;
  bool warm = false;
  bool interrupted = false;
  Strings notes;
};

/// Takes the round of a case whose data is used up unless each operation gets it anew.
struct ConsumingRunner final : measure::Runner, measure::Progress {
  std::vector<TaskResult> run(const Job& job) override {
    std::vector<TaskResult> results;
    for (const auto& task : job.tasks) {
      const bool restored = task.timing.restore == Restore::operation;
      const bool used_up = task.id == "consumes" && !restored;
      auto& result =
          results.emplace_back(TaskResult{.round = round_of(used_up                 ? 10
                                                            : task.id == "consumes" ? 5000
                                                                                    : 1000)});
      result.round->chunk = task.timing.chunk.value_or(restored ? 8 : 512);
      if (task.audit)
        result.audit =
            used_up ? Audit{.restore = Restore::operation, .why = "it consumes"} : Audit{};
    }
    return results;
  }
};

}  // namespace

TEST_CASE("caches, the cost of a launch and a moving clock are not taken for other work") {
  AuditedCase cached;
  cached.operation_ns = [&] { return cached.warm ? 2000 : 9000; };
  CHECK_FALSE(cached.audit(2000).value().changes_settings());
  CHECK(cached.notes.empty());
  AuditedCase hot;
  hot.mhz = [&] { return hot.since_reset > 0 ? 1500 : 2000; };
  CHECK_FALSE(hot.audit().value().changes_settings());
}

TEST_CASE("data that is used up, that drifts or that alternates is restored for each operation") {
  AuditedCase subject;
  const std::function<double()> habits[] = {
      [&] { return subject.since_reset == 0 ? 100'000 : 1000; },
      [&] { return 100'000 + 4000 * subject.since_reset; },
      [&] { return subject.since_reset % 2 == 0 ? 100'000 : 1000; }};
  for (const auto& habit : habits) {
    subject.operation_ns = habit;
    CHECK(subject.audit().value().restore == Restore::operation);
  }
  CHECK_FALSE(
      subject.audit(1000, {.timing = {.restore_is_explicit = true}}).value().changes_settings());
  CHECK_HAS(subject.notes.at(0), "the work changes as its data is reused");
}

TEST_CASE("a difference near the margin does not take a case from its baseline's settings") {
  AuditedCase subject;
  subject.operation_ns = [&] { return subject.since_reset == 0 ? 115'000 : 100'000; };
  CHECK(subject.audit().value().changes_settings());
  CHECK_FALSE(subject.audit(100'000, {.settled = true}).value().changes_settings());
}

TEST_CASE("a frozen graph gives way to the stream, and state that nothing restores fails") {
  AuditedCase frozen;
  frozen.operation_ns = [&] { return frozen.replayed ? 50'000 : 100'000; };
  CHECK(frozen.audit(50'000).value().method == Method::stream);
  AuditedCase scratch;
  scratch.operation_ns = [&] { return scratch.since_refresh == 0 ? 100'000 : 1000; };
  CHECK_HAS(error_of([&] { scratch.audit(1000); }), R"(a buffer with the role "inout")");
}

TEST_CASE("operations that only overlap get a note, and disturbed readings decide nothing") {
  AuditedCase subject;
  CHECK_FALSE(subject.audit(60'000).value().changes_settings());
  CHECK_HAS(subject.notes.at(0), "operations overlap");
  subject.interrupted = true;
  CHECK_FALSE(subject.audit().has_value());
}

TEST_CASE(
    "when either side of a pair needs another setting, both get it, and no earlier round counts") {
  for (const bool old_consumes : {false, true}) {
    Case old_case{.id = old_consumes ? "consumes" : "plain"};
    Case new_case{.id = old_consumes ? "plain" : "consumes"};
    Results results{.cases = {{}, {}}};
    measure::CaseRun old_run(old_case, results.cases[0]);
    measure::CaseRun new_run(new_case, results.cases[1]);
    for (auto* side : {&old_run, &new_run}) side->add_build({.load = {.program = BuiltProgram{}}});
    ConsumingRunner runner;
    measure::take_rounds({{&new_run, results.cases.data(), &old_run}}, results,
                         judge::Purpose::verdict, runner, runner);
    for (const auto& side : results.cases) {
      const auto& timing = side.timing.value();
      CHECK(timing.setup.restore == Restore::operation);
      CHECK_EQ(timing.setup.chunk, 8);
      CHECK(timing.rounds_ns == std::vector<double>(results.cases[0].timing->rounds_ns.size(),
                                                    side.id == "plain" ? 1000 : 5000));
      CHECK_HAS(side.notes.at(0), "it consumes");
    }
  }
}

}  // namespace gpubench::test
