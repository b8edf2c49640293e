#include "worker/cuda/timers.hpp"

#include <tuple>

#include "util/quantities.hpp"
#include "util/spans.hpp"

namespace gpubench::worker::cuda {
namespace {

constexpr std::uint64_t blocker_deadline_ns = 100'000'000;

/// Work between two events.
class Span {
 public:
  explicit Span(Operation work) : work_(std::move(work)) {}

  void enqueue() const {
    check(cudaEventRecord(start_.get(), stream()), "recording an event");
    work_();
    check(cudaEventRecord(stop_.get(), stream()), "recording an event");
  }

  double wait_ns() const {
    check(cudaStreamSynchronize(stream()), "running the work");
    float ms = 0;
    check(cudaEventElapsedTime(&ms, start_.get(), stop_.get()), "reading the events");
    return ms * millisecond;
  }

 private:
  Operation work_;
  Event start_ = make_event();
  Event stop_ = make_event();
};

class StreamTimer final : public Timer {
 public:
  explicit StreamTimer(const Operation& work) : span_(work) {}

  std::optional<Reading> time() override {
    span_.enqueue();
    return Reading{span_.wait_ns()};
  }

 private:
  Span span_;
};

/// Reads the SM clock in effect between a blocking kernel and the end of the work behind it.
class ClockProbe {
 public:
  ClockProbe(volatile BlockerFlags* flags, int sm_count) : flags_(flags), sm_count_(sm_count) {
    // A kernel's first launch loads it, which waits for the GPU and so must not be behind the
    // blocking kernel.
    enqueue_stop();
    check(cudaStreamSynchronize(stream()), "running the work");
  }

  void enqueue_start(bool is_open) const {
    flags_->open = is_open ? 1 : 0;
    flags_->expired = 0;
    flags_->stop.ns = 0;
    check(enqueue_blocker(flags_, blocker_deadline_ns, stream()), "launching the blocking kernel");
  }

  void enqueue_stop() const {
    check(enqueue_stamp(flags_, sm_count_, stream()), "reading the clock");
  }

  std::optional<double> mhz() const {
    const auto& [start, stop] = std::tie(flags_->start, flags_->stop);
    if (stop.ns <= start.ns || stop.cycles <= start.cycles) return std::nullopt;
    return 1000 * static_cast<double>(stop.cycles - start.cycles) /
           static_cast<double>(stop.ns - start.ns);
  }

 private:
  volatile BlockerFlags* flags_;
  int sm_count_;
};

class QueuedTimer final : public Timer {
 public:
  QueuedTimer(const Operation& work, volatile BlockerFlags* flags, int sm_count)
      : span_(work), flags_(flags), clock_(flags, sm_count) {}

  std::optional<Reading> time() override {
    clock_.enqueue_start(false);
    span_.enqueue();
    clock_.enqueue_stop();
    flags_->open = 1;
    const double opened = now_ns();
    const double ns = span_.wait_ns();
    if (flags_->expired != 0) return std::nullopt;
    return Reading{.ns = ns, .clock_mhz = clock_.mhz(), .delay_ns = now_ns() - opened - ns};
  }

 private:
  Span span_;
  volatile BlockerFlags* flags_;
  ClockProbe clock_;
};

class ClockedTimer final : public Timer {
 public:
  ClockedTimer(std::unique_ptr<Timer> timer, volatile BlockerFlags* flags, int sm_count)
      : timer_(std::move(timer)), clock_(flags, sm_count) {}

  std::optional<Reading> time() override {
    clock_.enqueue_start(true);
    auto reading = timer_->time();
    clock_.enqueue_stop();
    check(cudaStreamSynchronize(stream()), "reading the clock");
    if (reading) reading->clock_mhz = clock_.mhz();
    return reading;
  }

 private:
  std::unique_ptr<Timer> timer_;
  ClockProbe clock_;
};

class ActivityTimer final : public Timer {
 public:
  ActivityTimer(Device& device, Operation work) : device_(device), work_(std::move(work)) {}

  std::optional<Reading> time() override {
    const auto work = device_.trace(work_);
    if (work.empty()) throw NoWork();
    std::vector<const GpuWork*> items;
    for (const auto& item : work) items.push_back(&item);
    return Reading{covered_ns(std::move(items))};
  }

 private:
  Device& device_;
  Operation work_;
};

}  // namespace

std::unique_ptr<Timer> queued_timer(const Operation& work, volatile BlockerFlags* flags,
                                    int sm_count) {
  return std::make_unique<QueuedTimer>(work, flags, sm_count);
}

std::unique_ptr<Timer> with_clock(std::unique_ptr<Timer> timer, volatile BlockerFlags* flags,
                                  int sm_count) {
  return std::make_unique<ClockedTimer>(std::move(timer), flags, sm_count);
}

std::unique_ptr<Timer> stream_timer(const Operation& work) {
  return std::make_unique<StreamTimer>(work);
}

std::unique_ptr<Timer> activity_timer(Device& device, Operation work) {
  return std::make_unique<ActivityTimer>(device, std::move(work));
}

}  // namespace gpubench::worker::cuda
