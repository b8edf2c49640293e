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
  GatedGraphTimer(const Operation& work, volatile GateFlags* flags)
      : span_(launcher_of(capture(work))), flags_(flags) {}

  std::optional<Reading> time() override {
    flags_->open = 0;
    flags_->expired = 0;
    check(enqueue_gate(flags_, gate_deadline_ns, stream()), "launching the gate");
    span_.enqueue();
    flags_->open = 1;
    const Reading reading{span_.wait_ns()};
    return flags_->expired == 0 ? std::optional(reading) : std::nullopt;
  }

 private:
  Span span_;
  volatile GateFlags* flags_;
};

}  // namespace

std::unique_ptr<Timer> gated_graph_timer(const Operation& work, volatile GateFlags* flags) {
  return std::make_unique<GatedGraphTimer>(work, flags);
}

std::unique_ptr<Timer> stream_timer(const Operation& work) {
  return std::make_unique<StreamTimer>(work);
}

}  // namespace gpubench::worker::cuda
