#include "worker/cuda/timers.hpp"

#include "core/quantities.hpp"

namespace gpubench::worker::cuda {
namespace {

constexpr std::uint64_t gate_deadline_ns = 100'000'000;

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

class GatedGraphTimer final : public Timer {
 public:
  GatedGraphTimer(const Operation& work, volatile GateFlags* flags, int sm_count)
      : span_(launcher_of(capture(work))), flags_(flags), sm_count_(sm_count) {
    // A kernel's first launch loads it, which waits for the GPU and so must not be behind the gate.
    check(enqueue_stamp(flags_, sm_count_, stream()), "reading the clock");
    check(cudaStreamSynchronize(stream()), "running the work");
  }

  std::optional<Reading> time() override {
    flags_->open = 0;
    flags_->expired = 0;
    flags_->stop.ns = 0;
    check(enqueue_gate(flags_, gate_deadline_ns, stream()), "launching the gate");
    span_.enqueue();
    check(enqueue_stamp(flags_, sm_count_, stream()), "reading the clock");
    flags_->open = 1;
    Reading reading{span_.wait_ns()};
    if (flags_->stop.ns > flags_->start.ns && flags_->stop.cycles > flags_->start.cycles) {
      reading.clock_mhz = 1000 * static_cast<double>(flags_->stop.cycles - flags_->start.cycles) /
                          static_cast<double>(flags_->stop.ns - flags_->start.ns);
    }
    return flags_->expired == 0 ? std::optional(reading) : std::nullopt;
  }

 private:
  Span span_;
  volatile GateFlags* flags_;
  int sm_count_;
};

}  // namespace

std::unique_ptr<Timer> gated_graph_timer(const Operation& work, volatile GateFlags* flags,
                                         int sm_count) {
  return std::make_unique<GatedGraphTimer>(work, flags, sm_count);
}

std::unique_ptr<Timer> stream_timer(const Operation& work) {
  return std::make_unique<StreamTimer>(work);
}

}  // namespace gpubench::worker::cuda
