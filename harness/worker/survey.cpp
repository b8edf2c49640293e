#include "worker/survey.hpp"

#include <algorithm>

namespace gpubench::worker {
namespace {

class ActivityTimer final : public Timer {
 public:
  ActivityTimer(Device& device, Operation work) : device_(device), work_(std::move(work)) {}

  std::optional<Reading> time() override {
    const auto work = device_.trace(work_);
    if (work.empty()) throw NoWork();
    return Reading{busy_ns(work)};
  }

 private:
  Device& device_;
  Operation work_;
};

}  // namespace

Survey trace_operation(Instance& instance) {
  auto& device = instance.device();
  // The first run may do more, such as making a handle.
  instance.run_plain(1);
  instance.reset();
  try {
    const auto markers = device.trace([&] { device.mark_timed_streams(); });
    Survey survey{.work = device.trace(instance.operation())};
    survey.other_streams = std::ranges::any_of(survey.work, [&](const GpuWork& item) {
      return std::ranges::count(markers, item.stream, &GpuWork::stream) == 0;
    });
    return survey;
  } catch (const CounterError& error) {
    return {.untraced = error.what()};
  }
}

Survey trace_capture(Instance& instance) {
  auto& device = instance.device();
  instance.run_plain(1);
  instance.reset();
  Survey survey;
  const auto capture = [&] {
    try {
      // Two in a row, as in a chunk: some calls wait for what their last run enqueued.
      device.fuse(repeated(instance.operation(), 2));
    } catch (const NoWork&) {
      survey.empty_graph = true;
    }
  };
  try {
    survey.work = device.trace(capture);
  } catch (const CounterError& error) {
    survey.untraced = error.what();
    capture();
  }
  return survey;
}

std::unique_ptr<Timer> activity_timer(Device& device, Operation work) {
  return std::make_unique<ActivityTimer>(device, std::move(work));
}

double busy_ns(std::vector<GpuWork> work) {
  std::ranges::sort(work, {}, &GpuWork::start_ns);
  std::int64_t busy = 0;
  std::int64_t covered = 0;
  for (const auto& item : work) {
    busy += std::max<std::int64_t>(0, item.end_ns - std::max(item.start_ns, covered));
    covered = std::max(covered, item.end_ns);
  }
  return static_cast<double>(busy);
}

}  // namespace gpubench::worker
