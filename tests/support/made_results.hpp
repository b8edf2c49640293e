#pragma once

#include "model/results.hpp"
#include "stats/summary.hpp"

namespace gpubench::test {

/// A measured case with these rounds.
inline CaseResult timed(const std::string& id, const std::vector<double>& rounds_ns) {
  return {.id = id,
          .timing = Timing{
              .setup = {.chunk = 16}, .time_ns = stats::median(rounds_ns), .rounds_ns = rounds_ns}};
}

/// Five rounds that spread by 0.1% around a time.
inline std::vector<double> around(double ns) {
  return {ns * 0.999, ns * 1.001, ns, ns * 0.9995, ns * 1.0005};
}

/// A run of these cases on a GPU.
inline Results run_of(std::vector<CaseResult> cases) {
  return {.device = {.name = "Test GPU", .key = "test-gpu"}, .cases = std::move(cases)};
}

}  // namespace gpubench::test
