#pragma once

#include "counters/replay_loop.hpp"
#include "worker/audit.hpp"
#include "worker/buffers.hpp"
#include "worker/library.hpp"
#include "worker/timing_loop.hpp"

namespace gpubench::worker {

/// Hears how long a step took, such as one operation, so that a slow case is not taken to hang.
using StepListener = std::function<void(double ns)>;

/// A case set up on a device: its buffers, its code, and the operations that they make.
class Instance final : public AuditedSubject {
 public:
  /// Sets a case up, and calls `use` while it lives.
  static void with(Device& device, const Task& task, const StepListener& on_step,
                   const std::function<void(Instance&)>& use);

  Device& device() const { return device_; }
  const WorkerLoad& workload() const { return task_.workload; }
  Buffers& buffers() { return buffers_; }
  const Operation& operation() const { return operation_; }
  /// Empty if the case has no reference.
  const Operation& reference() const { return reference_; }
  /// The seed of the data that the buffers hold.
  std::uint64_t seed() const { return seed_; }

  /// How long the very first operation took, with the wait for it; 0 until it has run.
  double first_ns() const { return first_ns_; }

  /// Fills the buffers anew, and runs `prepare`.
  void refill(std::uint64_t seed);
  /// Takes what the buffers hold now for the case's data.
  void remember();
  /// Runs the operation or its reference once, and waits for it.
  void run_once(const Operation& operation);
  /// Puts `inout` buffers and symbols back.
  void restore();
  /// Whether `verify.check` holds for the buffers as they are.
  bool condition_holds();

  void refresh() override { refill(seed_); }
  void evict() override;
  bool restores_data() const override { return workload().has_buffer(Role::inout); }
  void reset() override;
  double run_plain(std::int64_t count) override;
  std::unique_ptr<Timer> timer(Method method, std::int64_t count) override;
  /// The same workload, sized for a counter pass.
  counters::Replay replay();

 private:
  Instance(Device& device, const Task& task, const StepListener& on_step);

  void enter(const BuiltProgram* program, const Library*& slot, const std::function<void()>& next);
  Operation bind(const BuiltProgram& program, const Library* library, Hook hook);
  void prepare();
  void note_operation(double ns);
  void write_symbols(bool only_inout);

  Device& device_;
  const Task& task_;
  const StepListener& on_step_;
  Buffers buffers_;
  std::uint64_t seed_;
  double first_ns_ = 0;
  const Library* library_ = nullptr;
  const Library* reference_library_ = nullptr;
  std::vector<std::pair<std::size_t, void*>> symbols_;  ///< A buffer, and a variable that it fills.
  Operation operation_;
  Operation reference_;
};

}  // namespace gpubench::worker
