// Cards that differ from those on which gpubench has run, on paper, under the real timing loop,
// scheduling and judging.

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "judge/exit_code.hpp"
#include "model/pattern.hpp"
#include "report/formats.hpp"
#include "support/fake_runner.hpp"
#include "support/made_results.hpp"
#include "support/sandbox.hpp"
#include "worker/other_users.hpp"
#include "worker/timing_loop.hpp"

namespace gpubench::test {
namespace {

struct Card {
  double step_ns = 32;     ///< Both time stamps are rounded down to it.
  double stray_share = 0;  ///< Of the readings, those that lie 32 ns beside the step.
  double frame_ns = 0;     ///< A display takes the GPU for this long, sixty times a second.
  double throttle = 0;     ///< In a verdict's rounds, the clock is lower by up to this share.
  bool is_locked = false;  ///< Each operation starts just as the timer steps.
};

class PaperCard final : public worker::Subject, public worker::Clock {
 public:
  explicit PaperCard(const Card& card) : card_(card) {}

  void start_process() { clock_ns_ += (1 + uniform()) * second; }

  /// One round of a case, with the watch for other users around it.
  Round take(const Task& task, double operation_ns, bool may_throttle) {
    mhz_ = 2000 * (1 - (may_throttle ? card_.throttle * uniform() : 0));
    operation_ns_ = operation_ns * (1 + 0.004 * (uniform() - 0.5)) * 2000 / mhz_;
    clock_ns_ += uniform() * 4 * millisecond;
    Strings notes;
    return worker::time_round(*this, task.timing, *this, lookout_, notes);
  }

  void reset() override { clock_ns_ += (20 + 10 * uniform()) * microsecond; }
  double run_plain(std::int64_t count) override { return 4000.0 * static_cast<double>(count); }
  std::unique_ptr<worker::Timer> timer(Method /*method*/, std::int64_t count) override {
    return std::make_unique<Events>(*this, count);
  }
  double unloaded_mhz() override { return 2000; }
  double now() override { return clock_ns_; }
  void sleep(double ns) override { clock_ns_ += ns; }

 private:
  struct Events final : worker::Timer {
    Events(PaperCard& owner, std::int64_t operations) : card(owner), count(operations) {}
    std::optional<worker::Reading> time() override { return card.read(count); }
    PaperCard& card;
    std::int64_t count;
  };

  double uniform() { return unit_interval(scramble(++drawn_)); }
  double stamp() const { return std::floor(clock_ns_ / card_.step_ns) * card_.step_ns; }

  /// Returns how long the work took, with the frames that came in between.
  double occupy(double ns) {
    constexpr double period_ns = second / 60;
    const double frames =
        std::floor((clock_ns_ + ns) / period_ns) - std::floor(clock_ns_ / period_ns);
    clock_ns_ += ns + frames * card_.frame_ns;
    return ns + frames * card_.frame_ns;
  }

  worker::Reading read(std::int64_t count) {
    if (card_.is_locked) clock_ns_ = stamp();
    const double start = stamp();
    const double true_ns = occupy(static_cast<double>(count) * operation_ns_);
    const double ns = stamp() - start + (uniform() < card_.stray_share ? 32 : 0);
    return {
        .ns = ns, .clock_mhz = mhz_ * true_ns / std::max(ns, 1.0), .delay_ns = 10 * microsecond};
  }

  Card card_;
  worker::Lookout lookout_{[this] { return occupy(worker::watch_ns) - worker::watch_ns; },
                           [this] { return now(); }};
  double clock_ns_ = 0;
  double operation_ns_ = 0;
  double mhz_ = 0;
  std::uint64_t drawn_ = 0;
};

/// By exit code, how many of 20 verdicts on 20 cases of 5 to 43 us ended so. Every other case has a
/// cold cache, and one of those is slowed.
std::map<int, int> exits_on(const Card& card, double slowdown) {
  std::vector<Case> cases(20);
  for (std::size_t i = 0; i < cases.size(); ++i)
    cases[i] = {.id = "s/" + std::to_string(i),
                .timing = {.cache = i % 2 == 1 ? Cache::cold : Cache::warm}};
  PaperCard paper(card);
  FakeRunner runner;
  runner.round_ns = 1 * second;
  runner.on_round = [&] { paper.start_process(); };
  bool is_verdict = false;
  runner.measure = [&](const Task& task) {
    const int index = std::stoi(task.id.substr(2));
    return paper.take(task, (5000 + 2013 * index) * (is_verdict && index == 7 ? 1 + slowdown : 1),
                      is_verdict);
  };
  runner.code_hash = [&](const Task& task) {
    return is_verdict && slowdown > 0 && task.id == "s/7" ? "new" : "old";
  };
  std::map<int, int> exits;
  for (int run = 0; run < 20; ++run) {
    is_verdict = false;
    auto baseline = runner.take(cases, {}, judge::Purpose::baseline);
    is_verdict = true;
    ++exits[static_cast<int>(judge::exit_code_of(runner.take(cases, std::move(baseline))))];
  }
  MESSAGE("exit 0 in ", exits[0], ", 1 in ", exits[1], ", 4 in ", exits[4]);
  return exits;
}

}  // namespace

TEST_CASE("a coarse timer and a display give verdicts, and only true ones") {
  for (const auto& card :
       {Card{.step_ns = 1024}, Card{.step_ns = 512}, Card{.step_ns = 1024, .stray_share = 0.12},
        Card{.frame_ns = 400 * microsecond},
        Card{.step_ns = 1024, .frame_ns = 400 * microsecond}}) {
    CHECK_EQ(exits_on(card, 0)[0], 20);
    CHECK_EQ(exits_on(card, 0.04)[1], 20);
  }
}

TEST_CASE("neighbours share a watch, unless it saw another process or is long past") {
  double now = 0;
  std::string log;
  std::vector<double> gaps_ns;
  const auto watch = [&] {
    log += 'w';
    const double gap = gaps_ns.back();
    gaps_ns.pop_back();
    return gap;
  };
  worker::Lookout lookout(watch, [&] { return now; });
  const auto steps = [&](double pause_ns, std::vector<double> gaps) {
    log.clear();
    gaps_ns = std::move(gaps);
    now += pause_ns;
    const auto why = lookout.around([&] { log += 'r'; });
    return log + (why.empty() ? "" : " disturbed");
  };
  CHECK_EQ(steps(0, {0, 0}), "wrw");
  CHECK_EQ(steps(1 * millisecond, {0, 0}), "rw");
  CHECK_EQ(steps(1 * millisecond, {0, 2 * millisecond}), "rw disturbed");
  CHECK_EQ(steps(1 * millisecond, {0, 0}), "wrw");
  CHECK_EQ(steps(5 * millisecond, {0, 2 * millisecond}), "wrw disturbed");
}

TEST_CASE("a clock that throttles raises no false alarm, and lets no slowdown pass") {
  CHECK_EQ(exits_on({.throttle = 0.1}, 0)[0], 20);
  CHECK_EQ(exits_on({.throttle = 0.1}, 0.04)[0], 0);
  CHECK_EQ(exits_on({.step_ns = 1024, .throttle = 0.1}, 0)[0], 20);
}

TEST_CASE("readings that are locked to a coarse timer are never taken for precise") {
  const Card card{.step_ns = 1024, .stray_share = 0.12, .is_locked = true};
  CHECK_EQ(exits_on(card, 0)[1], 0);
  CHECK_EQ(exits_on(card, 0.04)[0], 0);
}

TEST_CASE("a baseline from other hardware of the same name is not compared") {
  auto old = run_of({timed("s/a", around(1000))});
  auto now = run_of({timed("s/a", around(2000))});
  old.device.sm_count = 16;
  now.device.sm_count = 8;
  judge::OldCases stored;
  stored.add(old);
  judge::judge_run(now, stored);
  CHECK(now.cases[0].verdict.value().result == Outcome::incomparable);
  CHECK_HAS(now.cases[0].verdict.value().reason, "16 SMs, now 8");
}

TEST_CASE("launches that overlap on one stream get tracks on which they do not cross") {
  Trace trace{.names = {"k"}};
  for (const std::int64_t start : {0, 700, 1400, 1500, 5000})
    trace.activities.push_back({.start_ns = start,
                                .end_ns = start + 1000,
                                .lane = 7,
                                .grid = {1, 1, 1},
                                .block = {1, 1, 1}});
  const auto run = run_of({{.id = "s/a", .profile = Profile{.timeline = trace}}});
  std::vector<std::int64_t> tracks;
  const auto file = nlohmann::json::parse(report::render({&run, 1}, report::Format::perfetto));
  for (const auto& event : file["traceEvents"]) {
    if (event["ph"] == "X") tracks.push_back(event["tid"].get<std::int64_t>() >> 26);
  }
  CHECK(tracks == std::vector<std::int64_t>{0, 1, 0, 2, 0});
}

}  // namespace gpubench::test
