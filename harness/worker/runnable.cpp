#include "worker/runnable.hpp"

#include <algorithm>

#include "stats/summary.hpp"

namespace gpubench::worker {

void Runnable::run_once(const Operation& operation) {
  const double start = now_ns();
  operation();
  device_.synchronize();
  note_operation(now_ns() - start);
}

void Runnable::note_operation(double ns) {
  if (first_ns_ == 0) first_ns_ = ns;
  on_step_(ns);
}

void Runnable::evict() {
  device_.level_cache();
  device_.synchronize();
}

void Runnable::reset() {
  restore();
  if (task_.timing.cache == Cache::cold) device_.evict_cache();
  // A call may go on to use another stream.
  if (workload().is_call() || workload().python) device_.synchronize();
}

double Runnable::run_plain(std::int64_t count) {
  const double start = now_ns();
  batch(count)();
  const double enqueued = now_ns();
  device_.synchronize();
  note_operation((now_ns() - start) / static_cast<double>(count));
  return enqueued - start;
}

double Runnable::enqueue_ns(std::int64_t count) {
  // Our own launches all cost the host the same.
  const auto tried = workload().is_plain_launches() ? std::min<std::int64_t>(count, 32) : count;
  return run_plain(tried) * static_cast<double>(count) / static_cast<double>(tried);
}

std::unique_ptr<Timer> Runnable::timer(Method method, std::int64_t count) {
  if (!task_.timing.fence) return device_.timer(batch(count), method);
  return device_.timer([this, count] { run_plain(count); }, method);
}

counters::Replay Runnable::replay() {
  const auto& timing = task_.timing;
  reset();
  run_plain(1);
  const auto shape = counters::shape_of_range(timing, task_.counters, task_.time_ns);
  const bool fused = counters::replays_graphs(timing, task_.counters);
  auto work = batch(shape.operations);
  if (fused) work = device_.fuse(work);
  // The first pass must find the cache as warm as the later ones do.
  reset();
  work();
  device_.synchronize();
  counters::Replay replay{[this] { reset(); }, repeated(work, shape.batches),
                          shape.batches * shape.operations};
  if (shape.warms_up) replay.warm_up = work;
  // The stream method's time has the gaps between launches in it too.
  if (timing.each_operation_alone() || (!fused && timing.method != Method::stream))
    replay.busy_ns = task_.time_ns;
  return replay;
}

double least_on_new_inputs(Runnable& runnable, int tries, const std::function<double()>& read,
                           Strings& notes) {
  stats::Values readings;
  for (int step = 1; step <= tries && std::ssize(readings) == step - 1; ++step) {
    try {
      runnable.enter_new_inputs(step);
      readings.push_back(read());
    } catch (const Error& fault) {
      notes.push_back(
          "a result that is remembered would go unseen, as the operation fails on new inputs: " +
          split(fault.what(), '\n')[0]);
    }
    runnable.leave_new_inputs(step);
  }
  return readings.empty() ? 0 : round_digits(std::ranges::min(readings), 3);
}

}  // namespace gpubench::worker
