#include "worker/instance.hpp"

#include <algorithm>

namespace gpubench::worker {

Instance::Instance(Device& device, const Task& task)
    : device_(device), task_(task), buffers_(device, task.workload.buffers) {
  buffers_.fill(static_cast<std::uint64_t>(task.workload.seed));
  operation_ = device_.builtin(task.workload.builtin.value(), buffers_.addresses());
}

void Instance::reset() {}

double Instance::run_plain(std::int64_t count) {
  const double start = now_ns();
  repeated(operation_, count)();
  const double enqueued = now_ns();
  device_.synchronize();
  return enqueued - start;
}

std::unique_ptr<Timer> Instance::timer(Method method, std::int64_t count) {
  return device_.timer(operation_, method, count);
}

Replay Instance::replay() {
  constexpr std::int64_t max_graph_operations = 1024;
  run_plain(1);
  const auto wanted = operations_per_range(task_.time_ns);
  const auto graphs = (wanted + max_graph_operations - 1) / max_graph_operations;
  const auto each = (wanted + graphs - 1) / graphs;
  // Metrics that patch the machine code read 0 around a graph, with no error.
  const bool patched = std::ranges::any_of(
      task_.counters.metrics, [](const auto& metric) { return mentions(metric, "sass"); });
  auto batch = repeated(operation_, each);
  if (task_.timing.method == Method::graph && !patched) batch = device_.fuse(batch);
  // The first pass must find the cache as warm as the later ones do.
  batch();
  device_.synchronize();
  return {[this] { reset(); }, repeated(batch, graphs), graphs * each};
}

}  // namespace gpubench::worker
