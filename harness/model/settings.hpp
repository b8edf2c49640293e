#pragma once

#include <cstdint>
#include <optional>

#include "util/enums.hpp"
#include "util/quantities.hpp"
#include "util/text.hpp"

namespace gpubench {

/// How a sample is timed; `host` is the host device's only method. `queued` is for Python code that
/// cannot be captured: plain launches wait behind the graph method's blocking kernel. `program`
/// is a benchmark program's own timer, where that times the GPU.
enum class Method { graph, stream, activity, host, queued, program };
constexpr auto enum_names(Method) {
  return std::array{"graph", "stream", "activity", "host", "queued", "program"};
}

/// The state of the L2 cache before each operation.
enum class Cache { warm, cold };
constexpr auto enum_names(Cache) { return std::array{"warm", "cold"}; }

/// The duty cycle under which samples are taken.
enum class Pace { burst, rested, sustained };
constexpr auto enum_names(Pace) { return std::array{"burst", "rested", "sustained"}; }

/// When `inout` buffers are put back.
enum class Restore { sample, operation };
constexpr auto enum_names(Restore) { return std::array{"sample", "operation"}; }

/// How one round of a case is timed.
struct TimingSettings {
  Method method = Method::graph;
  Cache cache = Cache::warm;
  Pace pace = Pace::burst;
  Restore restore = Restore::sample;
  std::optional<std::int64_t> chunk;    ///< Chosen by the worker if absent.
  std::optional<std::int64_t> samples;  ///< Bounded by time if absent.
  std::optional<double> warmup_ns;      ///< Chosen by the worker if absent.
  double timeout_ns = 30 * second;
  bool chunk_is_inherited = false;   ///< So it gives way if the operation has become far slower.
  bool fence = false;                ///< Wait for all streams before the stop event.
  bool restore_is_explicit = false;  ///< The spec sets `restore`, so it is not chosen anew.
  bool screening = false;      ///< The round sorts out clear losers, and takes the fewest samples.
  bool may_end_early = false;  ///< No rare slow sample is looked for, so a few that agree will do.

  /// Whether something untimed must happen before each operation, and not only each sample.
  bool each_operation_alone() const {
    return cache == Cache::cold || restore == Restore::operation;
  }
};

/// Which counters a case wants.
struct CounterSettings {
  Strings metrics;  ///< In order of priority, with sets expanded.
  std::int64_t max_passes = 16;
  std::int64_t samples = 1;
  bool explain = true;  ///< Also collect, where it is needed, what explains a regression.
  Strings optional;     ///< The metrics that only a built-in set names, which a chip may lack.
  bool only_to_explain = false;  ///< Each count costs a process, and none was asked for.
  bool deferred = false;         ///< No gate needs `metrics`, so they wait for a regression.
  bool peak_memory = false;      ///< A gate or a metric needs the allocations to be recorded.
};

}  // namespace gpubench
