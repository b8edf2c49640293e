#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/job.hpp"
#include "model/metrics.hpp"
#include "util/error.hpp"

namespace gpubench::counters {

/// Counters cannot be had; the message has the remedy.
struct CounterError : Error {
  CounterError(CounterFault kind, const std::string& message) : Error(message), fault(kind) {}
  CounterFault fault;
};

/// What one chip can count. Metrics go by CUPTI's names.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual std::string chip() const = 0;
  /// All its metrics, without their suffixes.
  virtual const Strings& base_names() = 0;
  /// What a metric of the chip measures. A name with no suffix gets the usual one.
  virtual MetricInfo describe(const std::string& metric) = 0;
  /// The passes that these metrics need together; none if the chip lacks one of them.
  virtual std::optional<std::int64_t> passes(const Strings& metrics) = 0;
  /// A metric of this chip that an unknown name may have meant; empty if there is none.
  virtual std::string suggest(const std::string& metric) = 0;
};

/// Work whose counters are read apart from all else in its pass.
struct Range {
  std::function<void()> before;  ///< Not counted.
  std::function<void()> work;
};

/// The most ranges in one pass.
inline constexpr std::size_t max_ranges = 16;

/// Reads counters around work, one pass at a time. Faults are thrown as `CounterError`.
class Profiler {
 public:
  virtual ~Profiler() = default;

  virtual Catalog& catalog() = 0;
  /// Starts a measurement.
  virtual void begin(const Strings& metrics) = 0;
  /// Counts each range once; returns whether that was the last pass.
  virtual bool pass(const std::vector<Range>& ranges) = 0;
  /// The values of each range, in the order of the metrics; only after the last pass.
  virtual std::vector<std::vector<double>> decode() = 0;
  /// Drops an unfinished measurement, which would otherwise spoil the next.
  virtual void abandon() = 0;
};

}  // namespace gpubench::counters
