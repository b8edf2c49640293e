#pragma once

#include "counters/replay_loop.hpp"
#include "worker/audit.hpp"
#include "worker/device.hpp"

namespace gpubench::worker {

/// Hears how long a step took, such as one operation, so that a slow case is not taken to hang.
using StepListener = std::function<void(double ns)>;

/// An operation on a device, in whatever language: all that timing, tracing and counting need.
class Runnable : public AuditedSubject {
 public:
  Runnable(Device& device, const Task& task, StepListener on_step)
      : device_(device), task_(task), on_step_(std::move(on_step)) {}

  Device& device() const { return device_; }
  const Task& task() const { return task_; }
  const WorkerLoad& workload() const { return task_.workload; }
  /// How long the very first operation took, with the wait for it; 0 until it has run.
  double first_ns() const { return first_ns_; }

  /// So many operations, one after the other.
  virtual Operation batch(std::int64_t count) const = 0;
  /// Puts back the data that an operation changes.
  virtual void restore() = 0;
  /// Gets an operation that has run once to where it does the same each time.
  virtual void settle() {}
  /// Comes before the first operation, for a kind that cannot make its data anew.
  virtual void keep_inputs() {}
  /// Gives the operation inputs that it has not seen, other ones at each step. They lie at other
  /// addresses, or hold other data, or both.
  virtual void enter_new_inputs(int step) = 0;
  /// Until they are left, the new inputs also lack what earlier operations stored beside them.
  virtual void forget_plans() {}
  virtual void leave_new_inputs(int step) = 0;

  /// Runs some work once, and waits for it.
  void run_once(const Operation& operation);
  void evict() override;
  void reset() override;
  double run_plain(std::int64_t count) override;
  double enqueue_ns(std::int64_t count) override;
  double unloaded_mhz() override { return device_.unloaded_mhz(); }
  std::unique_ptr<Timer> timer(Method method, std::int64_t count) override;
  /// The same workload, sized for a counter pass.
  counters::Replay replay();

 protected:
  void note_step(double ns) const { on_step_(ns); }

 private:
  void note_operation(double ns);

  Device& device_;
  const Task& task_;
  StepListener on_step_;
  double first_ns_ = 0;
};

/// The least of a few readings, each on new inputs. If the code refuses such inputs, it is 0 and
/// there is a note.
double least_on_new_inputs(Runnable& runnable, int tries, const std::function<double()>& read,
                           Strings& notes);

}  // namespace gpubench::worker
