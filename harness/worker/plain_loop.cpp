#include "worker/plain_loop.hpp"

#include <algorithm>

#include "stats/summary.hpp"

namespace gpubench::worker {
namespace {

constexpr std::size_t most_lone_calls = 9;
constexpr double longest_lone_calls_ns = 10 * millisecond;
/// A loop of shorter operations ends after as many calls as one of these would have.
constexpr double reference_call_ns = 40 * microsecond;
/// The wait at the end of a batch this long adds little to it.
constexpr double plain_batch_ns = 1 * millisecond;

/// The mean of all batches, or that of the later half of their time if it is more. Code may get
/// slower as it goes on.
double sustained_ns(const stats::Values& batches_ns) {
  const double mean_ns = stats::mean(batches_ns);
  double left_ns = mean_ns * static_cast<double>(batches_ns.size()) / 2;
  auto first_late = batches_ns.end();
  do {
    left_ns -= *--first_late;
  } while (left_ns > 0 && first_late != batches_ns.begin());
  return std::max(mean_ns, stats::mean({first_late, batches_ns.end()}));
}

}  // namespace

CrossChecks time_plain_loop(const PlainBatch& run, std::int64_t most_in_a_row, double longest_ns,
                            Clock& clock) {
  const double start = clock.now();
  stats::Values alone{run(1)};
  while (alone.size() < most_lone_calls && clock.now() - start < longest_lone_calls_ns)
    alone.push_back(run(1));
  const double alone_ns = stats::median(alone);

  const auto count = std::clamp<std::int64_t>(
      static_cast<std::int64_t>(plain_batch_ns / std::max(alone_ns, 1.0)), 1, most_in_a_row);
  stats::Values batches;
  const auto most_calls = static_cast<std::int64_t>(longest_ns / reference_call_ns);
  while (std::ssize(batches) * count < most_calls && clock.now() - start < longest_ns)
    batches.push_back(run(count));
  const double loop_ns =
      batches.empty() ? alone_ns : sustained_ns(batches) / static_cast<double>(count);
  return {.loop_ns = round_digits(loop_ns, 3), .alone_ns = round_digits(alone_ns, 3)};
}

}  // namespace gpubench::worker
