#include "commands/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "process/interrupt.hpp"
#include "smi/xgmi.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"

namespace gpubench::commands {

Monitor::Monitor(bool skip_without_gpu) {
  auto nvidia = smi::open_nvidia_sensors();
  auto amd = smi::open_amd_sensors();
  has_amd_ = !amd.gpus.empty();
  gpus_ = std::move(nvidia.gpus);
  std::ranges::move(amd.gpus, std::back_inserter(gpus_));
  if (gpus_.empty())
    throw Error(fmt::format("no GPU to monitor: {}, and {}", nvidia.why_none, amd.why_none),
                skip_without_gpu ? ExitCode::no_gpu : ExitCode::not_measured);
}

Strings Monitor::names() const {
  Strings names;
  for (const auto& gpu : gpus_) names.push_back(gpu->name);
  return names;
}

Strings Monitor::columns() const {
  auto columns = smi::sensor_names();
  if (has_amd_) append(columns, smi::xgmi_names());
  return columns;
}

Strings Monitor::notes() const {
  Strings notes;
  for (const auto& gpu : gpus_) {
    for (const auto& note : gpu->notes) add_unique(notes, note);
  }
  return notes;
}

void Monitor::watch(double interval_ns, std::optional<std::int64_t> count,
                    std::optional<double> duration_ns,
                    const std::function<void(const std::vector<GpuSample>&)>& take) {
  const double start = now_ns();
  double due = start;
  for (const auto& gpu : gpus_) gpu->interval_ns = interval_ns;
  for (std::int64_t taken = 0; !count || taken < *count; ++taken) {
    // After a slow reading the next is not hurried.
    if (taken > 0) due = std::max(due, now_ns());
    const double due_ms = std::round((due - start) / millisecond);
    if (duration_ns && due_ms * millisecond > *duration_ns) return;
    process::pause(due - now_ns());
    process::check_interrupt();
    // A GPU takes up to 100 ms to read, so all are read at once.
    std::vector<std::future<Metrics>> readings;
    for (const auto& gpu : gpus_)
      readings.push_back(std::async(std::launch::async, &smi::Sensor::read, gpu.get()));
    std::vector<GpuSample> samples;
    for (auto& reading : readings)
      samples.push_back({due_ms / 1000, std::ssize(samples), reading.get()});
    take(samples);
    due += interval_ns;
  }
}

}  // namespace gpubench::commands
