#include "worker/left_behind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "util/files.hpp"
#include "util/quantities.hpp"

// A pool's threads may spin for a while after any operation, as OpenMP's do. Only work that piles
// up with the number of operations is work that they left.

namespace gpubench::worker {
namespace {

constexpr int pile_tries = 5;
constexpr std::size_t operations_per_thread = 32;
constexpr double longest_burst_ns = 50 * millisecond;
constexpr double least_pile_growth = 4;
constexpr double least_pile_ns = 200 * microsecond;
// A thread that works for longer after one operation is taken never to rest.
constexpr double longest_spin_ns = 250 * millisecond;
constexpr double longest_rest_wait_ns = 5 * second;

double cpu_ns_of(int thread) {
  // This is how Linux numbers a thread's clock.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U);
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * second + static_cast<double>(time.tv_nsec);
}

bool wants_a_core(int thread) {
  const auto status = read_if_present(fmt::format("/proc/self/task/{}/stat", thread));
  return !status.empty() && status.substr(status.rfind(')') + 1).starts_with(" R");
}

struct Rest {
  double work_ns = 0;  ///< Of the thread that worked longest.
  bool has_come = false;
};

/// Waits until some threads sleep, or one has worked for so long.
Rest wait_for_rest(const ThreadIds& threads, double most_work_ns) {
  std::map<int, double> before;
  for (const int thread : threads) before[thread] = cpu_ns_of(thread);
  Rest rest;
  for (const double end = now_ns() + longest_rest_wait_ns;;) {
    rest.has_come = std::ranges::none_of(threads, wants_a_core);
    for (const auto& [thread, ns] : before)
      rest.work_ns = std::max(rest.work_ns, cpu_ns_of(thread) - ns);
    if (rest.has_come || rest.work_ns > most_work_ns || now_ns() > end) return rest;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

}  // namespace

ThreadIds own_threads() {
  ThreadIds threads;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc/self/task", ignored))
    threads.insert(std::stoi(entry.path().filename()));
  return threads;
}

double left_behind_ns(Runnable& runnable, const ThreadIds& earlier) {
  auto threads = own_threads();
  std::erase_if(threads, [&](int thread) { return earlier.contains(thread); });
  if (threads.empty() || !wait_for_rest(threads, 2 * longest_spin_ns).has_come) return 0;
  const auto burst = [&](std::size_t most) {
    std::size_t done = 0;
    for (const double end = now_ns() + longest_burst_ns; done < most && now_ns() < end; ++done) {
      // Emptying the caches too would give the threads time to catch up.
      runnable.restore();
      runnable.device().synchronize();
      runnable.run_plain(1);
    }
    return static_cast<double>(done);
  };
  double after_one_ns = 0;
  double after_many_ns = 0;
  double each_ns = 0;
  for (int tries = 0; tries < pile_tries; ++tries) {
    burst(1);
    const auto one = wait_for_rest(threads, longest_spin_ns);
    if (!one.has_come) return 0;
    after_one_ns = std::max(after_one_ns, one.work_ns);
    const double count = burst(operations_per_thread * threads.size());
    const auto many = wait_for_rest(threads, 2 * least_pile_growth * longest_spin_ns);
    after_many_ns = std::max(after_many_ns, many.work_ns);
    if (count < least_pile_growth ||
        after_many_ns < least_pile_growth * after_one_ns + least_pile_ns)
      return 0;
    each_ns = std::max(each_ns, many.work_ns / count);
    if (many.work_ns > longest_spin_ns) break;
  }
  return each_ns;
}

}  // namespace gpubench::worker
