#pragma once

#include "counters/replay_loop.hpp"
#include "worker/audit.hpp"
#include "worker/buffers.hpp"
#include "worker/left_behind.hpp"
#include "worker/library.hpp"
#include "worker/runnable.hpp"
#include "worker/timing_loop.hpp"

namespace gpubench::worker {

/// A case set up on a device: its buffers, its code, and the operations that they make.
class Instance final : public Runnable {
 public:
  /// Sets a case up, and calls `use` while it lives.
  static void with(Device& device, const Task& task, const StepListener& on_step,
                   const std::function<void(Instance&)>& use);

  Buffers& buffers() { return buffers_; }
  const Operation& operation() const { return operation_; }
  /// Empty if the case has no reference.
  const Operation& reference() const { return reference_; }
  /// The seed of the data that the buffers hold.
  std::uint64_t seed() const { return seed_; }

  /// Fills the buffers anew, and runs `prepare`.
  void refill(std::uint64_t seed);
  /// Takes what the buffers hold now for the case's data.
  void remember();

  /// Whether `verify.check` holds for the buffers as they are.
  bool condition_holds();

  /// What a call leaves to threads of its own, once it has run.
  double work_left_ns() {
    return workload().is_call() ? left_behind_ns(*this, earlier_threads_) : 0;
  }

  void refresh() override { refill(seed_); }
  Operation batch(std::int64_t count) const override { return repeated(operation_, count); }
  /// Puts `inout` buffers and symbols back.
  void restore() override;
  void enter_new_inputs(int step) override;
  void leave_new_inputs(int step) override;
  bool restores_data() const override { return workload().has_buffer(Role::inout); }

 private:
  Instance(Device& device, const Task& task, const StepListener& on_step);

  void enter(const BuiltProgram* program, const Library*& slot, const std::function<void()>& next);
  Operation bind(const BuiltProgram& program, const Library* library, Hook hook);
  void prepare();
  void move_buffers(std::vector<void*> addresses);

  void write_symbols(bool only_inout);

  Buffers buffers_;
  std::uint64_t seed_;
  ThreadIds earlier_threads_ = own_threads();

  const Library* library_ = nullptr;
  const Library* reference_library_ = nullptr;
  std::vector<std::pair<std::size_t, void*>> symbols_;  ///< A buffer, and a variable that it fills.
  Operation operation_;
  Operation reference_;
};

}  // namespace gpubench::worker
