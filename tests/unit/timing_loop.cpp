#include "worker/timing_loop.hpp"

#include <algorithm>
#include <functional>

#include "support/sandbox.hpp"
#include "worker/device.hpp"

namespace gpubench::test {
namespace {

/// A GPU on paper: an operation takes a set time, and time passes only when one runs.
struct FakeSubject final : worker::Subject, worker::Clock {
  struct FakeTimer final : worker::Timer {
    FakeTimer(FakeSubject& owner, Method how, std::int64_t operations)
        : subject(owner), method(how), count(operations) {}
    std::optional<worker::Reading> time() override { return subject.take(method, count); }
    FakeSubject& subject;
    Method method;
    std::int64_t count;
  };

  std::optional<worker::Reading> take(Method method, std::int64_t count) {
    log += 't';
    largest = std::max(largest, count);
    const double ns = fixed_ns + static_cast<double>(count) * operation_ns(clock_ns);
    clock_ns += ns;
    if (method == Method::graph && expiries-- > 0) return std::nullopt;
    return worker::Reading{.ns = ns, .clock_mhz = loaded_mhz, .delay_ns = delay_ns};
  }

  void reset() override { log += 'r'; }
  double run_plain(std::int64_t count) override {
    log += 'p';
    return 4000.0 * static_cast<double>(count);
  }
  std::unique_ptr<worker::Timer> timer(Method method, std::int64_t count) override {
    if (method == Method::graph && !capturable)
      throw worker::MethodUnavailable("it cannot be captured");
    return std::make_unique<FakeTimer>(*this, method, count);
  }
  double unloaded_mhz() override { return 2000; }
  double now() override { return clock_ns; }
  void sleep(double ns) override {
    log += 's';
    clock_ns += ns;
  }

  Round round(const TimingSettings& settings) {
    return worker::time_round(*this, settings, *this, lookout, notes);
  }

  std::function<double(double)> operation_ns = [](double /*at*/) { return 10000.0; };
  double fixed_ns = 0;
  int expiries = 0;
  bool capturable = true;
  double clock_ns = 0;
  std::int64_t largest = 0;
  std::string log;
  Strings notes;
  double loaded_mhz = 2000;
  std::optional<double> delay_ns;
  double gap_ns = 0;  ///< What a watch for other processes sees.
  int watches = 0;
  worker::Lookout lookout{[this] {
                            ++watches;
                            return gap_ns;
                          },
                          [this] { return clock_ns; }};
};

const TimingSettings short_round{.chunk = 50, .may_end_early = true};

/// One whose rounds can be short.
std::unique_ptr<FakeSubject> calm_subject() {
  auto subject = std::make_unique<FakeSubject>();
  subject->delay_ns = 10 * microsecond;
  return subject;
}

}  // namespace

TEST_CASE("the flush has no fixed size, but follows the GPU's cache") {
  CHECK_EQ(worker::flush_bytes({.l2_bytes = 4 << 20}), 8 << 20);
  CHECK_EQ(worker::flush_bytes({.l2_bytes = 126 << 20}), 252 << 20);
}

TEST_CASE("an automatic chunk is the power of two that fills half a millisecond") {
  for (const auto& [ns, chunk] :
       {std::pair{10000.0, 64}, {100.0, 1024}, {499000.0, 1}, {400000.0, 2}, {5e9, 1}}) {
    FakeSubject subject;
    subject.fixed_ns = 3000;
    subject.operation_ns = [each = ns](double) { return each; };
    CHECK_EQ(subject.round({}).chunk, chunk);
  }
}

TEST_CASE("an inherited chunk is kept, unless the operation has become far slower") {
  FakeSubject subject;
  CHECK_EQ(subject.round({.chunk = 1024, .chunk_is_inherited = true}).chunk, 1024);
  subject.operation_ns = [](double) { return 10 * millisecond; };
  CHECK_EQ(subject.round({.chunk = 1024, .chunk_is_inherited = true}).chunk, 1);
}

TEST_CASE("a sample is the time of one operation, and the host's time is that of a chunk") {
  FakeSubject subject;
  const auto round = subject.round({.chunk = 5000, .samples = 4});
  CHECK(round.samples_ns == std::vector<double>(4, 10000));
  CHECK_EQ(round.enqueue_ns.value(), 5000 * 4000);
  CHECK_EQ(subject.largest, 2048);
}

TEST_CASE("the work runs plainly before any gate, and each sample starts from a reset") {
  FakeSubject subject;
  subject.round({.chunk = 2, .samples = 2, .warmup_ns = 0});
  CHECK_EQ(subject.log, "rprprtrt");
}

TEST_CASE("a cold cache, or a restore for each operation, holds for every launch of a chunk") {
  FakeSubject subject;
  const auto round =
      subject.round({.cache = Cache::cold, .chunk = 3, .samples = 1, .warmup_ns = 0});
  CHECK_EQ(subject.log, "rprprtrtrt");
  CHECK_EQ(subject.largest, 1);
  CHECK_EQ(round.samples_ns.at(0), 10000);
}

TEST_CASE("warm-up is by time, so a clock ramp stays out of the samples") {
  FakeSubject subject;
  subject.operation_ns = [](double at) { return at < 40 * millisecond ? 20000.0 : 10000.0; };
  CHECK_EQ(std::ranges::max(subject.round({.chunk = 8, .warmup_ns = 41 * millisecond}).samples_ns),
           10000);
}

TEST_CASE("a rested pace idles before each sample, and a sustained one loads the GPU first") {
  FakeSubject rested;
  rested.round({.pace = Pace::rested, .chunk = 1, .samples = 2, .warmup_ns = 0});
  CHECK_EQ(rested.log, "rprpsrtsrt");
  FakeSubject sustained;
  sustained.operation_ns = [](double at) { return at < 0.9 * second ? 10000.0 : 12000.0; };
  CHECK_EQ(std::ranges::min(sustained.round({.pace = Pace::sustained, .chunk = 100}).samples_ns),
           12000);
}

TEST_CASE("sampling is bounded by time") {
  FakeSubject quick;
  CHECK_EQ(quick.round({.chunk = 50}).samples_ns.size(), 20);
  FakeSubject slow;
  slow.operation_ns = [](double) { return second; };
  CHECK_EQ(slow.round({.chunk = 1}).samples_ns.size(), 3);
}

TEST_CASE("samples that agree end a round at once, and such rounds share one watch") {
  const auto subject = calm_subject();
  subject->operation_ns = [](double at) { return at == 0 ? 20000.0 : 10000.0; };
  for (int rounds = 0; rounds < 3; ++rounds)
    CHECK(subject->round(short_round).samples_ns == std::vector<double>(3, 10000));
  CHECK_EQ(subject->watches, 1);
}

TEST_CASE("the more its samples scatter, the more a round takes") {
  const auto taken = [](double scatter_ns) {
    const auto subject = calm_subject();
    subject->operation_ns = [&](double) { return 10000 + (scatter_ns = -scatter_ns); };
    return subject->round(short_round).samples_ns.size();
  };
  CHECK_EQ(taken(8), 3);
  CHECK_EQ(taken(18), 7);
  CHECK(taken(30) >= 20);
}

TEST_CASE("a round is never short where its first samples could mislead") {
  const auto subject = calm_subject();
  auto settings = short_round;
  SUBCASE("a rare slow sample is looked for") { settings.may_end_early = false; }
  SUBCASE("a sample had to wait for the GPU") { subject->delay_ns = 2 * millisecond; }
  SUBCASE("the latest watch saw another process") { subject->gap_ns = 2 * millisecond; }
  SUBCASE("the work lowers the clock") { subject->loaded_mhz = 1800; }
  SUBCASE("the time drifts") {
    subject->operation_ns = [](double at) { return 10000 + at / 10000; };
  }
  SUBCASE("a coarse timer could make the samples agree") { settings.chunk = 10; }
  SUBCASE("a sample outlasts the warm-up") { settings.chunk = 400; }
  SUBCASE("the spec sets a warm-up") { settings.warmup_ns = 3 * millisecond; }
  SUBCASE("the spec sets the samples") { settings.samples = 7; }
  SUBCASE("the spec sets a pace") { settings.pace = Pace::rested; }
  SUBCASE("the host's delays enter the time") { settings.method = Method::stream; }
  const auto round = subject->round(settings);
  CHECK(round.samples_ns.size() >= 7);
  CHECK(subject->watches >= 2);
  CHECK_EQ(round.disturbance.empty(), subject->gap_ns == 0);
}

TEST_CASE("a round that screens variants takes the fewest samples, but not on the host") {
  FakeSubject subject;
  CHECK_EQ(subject.round({.screening = true}).samples_ns.size(), 7);
  CHECK_EQ(subject.round({.samples = 9, .screening = true}).samples_ns.size(), 9);
  CHECK(subject.round({.method = Method::host, .screening = true}).samples_ns.size() > 20);
}

TEST_CASE("a gate that expires once costs a sample; one that always does gives way to the stream") {
  FakeSubject once;
  once.expiries = 2;
  CHECK(once.round({.chunk = 1}).method == Method::graph);
  CHECK(once.notes.empty());

  FakeSubject always;
  always.expiries = 1 << 30;
  const auto round = always.round({});
  CHECK(round.method == Method::stream);
  CHECK_EQ(round.samples_ns.at(0), 10000);
  CHECK_HAS(always.notes.at(0), "CUDA_LAUNCH_BLOCKING");
}

TEST_CASE("work that cannot be captured falls back, and says so") {
  FakeSubject subject;
  subject.capturable = false;
  CHECK(subject.round({}).method == Method::stream);
  CHECK_EQ(subject.notes.at(0), "timed by the stream method, since it cannot be captured");
}

TEST_CASE("the timer's step is found from the samples") {
  FakeSubject subject;
  subject.operation_ns = [](double) { return 1024.0 * 3 / 4; };
  CHECK_EQ(subject.round({.chunk = 4}).tick_ns, 256);
}

}  // namespace gpubench::test
