#include "smi/watcher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/files.hpp"
#include "util/quantities.hpp"
#include "util/sleep.hpp"

namespace gpubench::smi {

Watcher::Watcher(const std::string& uuid)
    : thread_([this, uuid](const std::stop_token& stop) {
        // Starting NVML takes tens of milliseconds, which the first worker need not wait for.
        auto nvml = Nvml::open(uuid);
        if (!nvml) return;
        {
          const std::lock_guard lock(mutex_);
          nvml_ = std::move(nvml);
        }
        while (!stop.stop_requested()) {
          poll();
          sleep_unless_stopped(stop, (rarely_ ? 250 : 10) * millisecond);
        }
      }) {}

void Watcher::poll() {
  const std::lock_guard lock(mutex_);
  if (nvml_) merge_telemetry(seen_, nvml_->glance());
}

std::optional<Telemetry> Watcher::take() {
  poll();
  const std::lock_guard lock(mutex_);
  return std::exchange(seen_, std::nullopt);
}

Strings Watcher::other_users() {
  const std::lock_guard lock(mutex_);
  Strings users;
  for (const auto pid : nvml_ ? nvml_->processes() : std::vector<unsigned>{}) {
    const auto name = trim(read_if_present(fmt::format("/proc/{}/comm", pid)));
    users.push_back(fmt::format("{} (pid {})", name.empty() ? "a process" : name, pid));
  }
  return users;
}

void merge_telemetry(std::optional<Telemetry>& into, const Telemetry& later) {
  if (!into) into.emplace();
  for (const auto reading : {&Telemetry::sm_mhz, &Telemetry::memory_mhz, &Telemetry::power_w,
                             &Telemetry::temperature_c}) {
    (*into).*reading = std::max((*into).*reading, later.*reading);
  }
  for (const auto& reason : later.throttled_by) add_unique(into->throttled_by, reason);
}

}  // namespace gpubench::smi
