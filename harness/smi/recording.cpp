#include "smi/recording.hpp"

#include <algorithm>

#include "smi/nvml.hpp"
#include "util/quantities.hpp"
#include "util/sleep.hpp"

namespace gpubench::smi {

Recording::Recording(const std::string& uuid)
    : thread_([this, uuid](const std::stop_token& stop) {
        constexpr std::size_t most_samples = 1000;
        const auto sensor = Nvml::open(uuid);
        if (!sensor) return;
        const double start = now_ns();
        for (double interval_ns = 100 * millisecond; !stop.stop_requested();) {
          const double now = now_ns();
          samples_.push_back({round_digits((now - start) / second, 6), 0, sensor->read()});
          if (samples_.size() == most_samples) {
            std::erase_if(samples_, [odd = true](const GpuSample&) mutable { return odd = !odd; });
            interval_ns *= 2;
          }
          sleep_unless_stopped(stop, now + interval_ns - now_ns());
        }
      }) {}

std::vector<GpuSample> Recording::stop() {
  thread_.request_stop();
  thread_.join();
  return std::move(samples_);
}

}  // namespace gpubench::smi
