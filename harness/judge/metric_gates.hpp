#pragma once

#include "core/results.hpp"

namespace gpubench::judge {

/// A case's value of a metric, `time_ns` included.
std::optional<double> metric_of(const CaseResult& result, const std::string& metric);

/// Applies one gate. `old` is null if there is no comparable old side. `noise_pct` is how far the
/// time may have moved by chance; absent if that is not known.
GateResult apply_gate(const Gate& gate, const CaseResult& now, const CaseResult* old,
                      std::optional<double> noise_pct);

}  // namespace gpubench::judge
