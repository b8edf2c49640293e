#pragma once

#include "judge/time_verdict.hpp"
#include "model/results.hpp"

namespace gpubench::judge {

/// A case's value of a metric, `time_ns` included.
std::optional<double> metric_of(const CaseResult& result, const std::string& metric);

/// A case's gates on metrics, each widened by an `accept` that its old side has not absorbed.
std::vector<Gate> metric_gates_of(const CaseResult& now, const CaseResult* old);

/// What the comparisons of a gate on a noisy metric say, for the stopping rule: one for each limit
/// and one for the old side, as far as there are rounds to compare. `old` is null if there is no
/// comparable old side.
std::vector<Verdict> gate_verdicts(const Gate& gate, const CaseResult& now, const CaseResult* old,
                                   const TimeRule& rule);

/// Applies one gate: by those comparisons, or else to the one value that there is.
GateResult apply_gate(const Gate& gate, const CaseResult& now, const CaseResult* old,
                      const TimeRule& rule);

}  // namespace gpubench::judge
