#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace gpubench {

/// Sleeps for a time, or until the thread is asked to stop.
inline void sleep_unless_stopped(const std::stop_token& stop, double ns) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double, std::nano>(ns),
                                         [] { return false; });
}

}  // namespace gpubench
