#pragma once

#include "worker/python/interface.hpp"
#include "worker/runnable.hpp"

namespace gpubench::worker::python {

/// The package's `Operation`, on a device.
class PythonOperation final : public Runnable {
 public:
  /// The arguments must outlive it.
  PythonOperation(Device& device, const Task& task, const PythonCase& described, GpubenchHook hook);

  const PythonCase& described() const { return described_; }

  /// Calls a method of the package's object, and returns its value as text; throws its fault.
  std::string ask(const char* method, std::int64_t argument = 0) const;
  static void take_answer(const char* text);

  /// The host's time to enqueue one operation.
  double host_ns();

  Operation batch(std::int64_t count) const override {
    return [this, count] { ask("run", count); };
  }
  void restore() override;
  void settle() override;
  void keep_inputs() override;
  void enter_new_inputs(int step) override;
  void forget_plans() override { ask("empty_records"); }
  void leave_new_inputs(int /*step*/) override { ask("leave_copies"); }
  void refresh() override { reset(); }
  bool refreshes_data() const override { return false; }
  bool restores_data() const override { return described_.mutates || described_.sets_up; }
  double enqueue_ns(std::int64_t count) override { return host_ns() * static_cast<double>(count); }

 private:
  std::int64_t room_for_copies() const;

  const PythonCase& described_;
  GpubenchHook hook_;
  double host_ns_ = 0;
};

}  // namespace gpubench::worker::python
