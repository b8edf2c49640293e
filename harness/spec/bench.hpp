#pragma once

#include "core/case.hpp"
#include "spec/load.hpp"
#include "spec/scope.hpp"

// Each function here reads one part of a bench into a case, and records its faults.

namespace gpubench::spec {

/// The whole case, but for its id and location.
void read_case(const Node& bench, Scope& scope, const Options& options, Case& result);
/// What runs, and the work that it does.
void read_workload(const Node& bench, Scope& scope, Case& result);
/// The user's own metrics and the gates; what they name is added to the counters.
void read_gates(const Node& bench, Scope& scope, const Options& options, Case& result);
/// The counter sets, the pass cap and the number of diagnostic samples.
void read_counters(const Node& bench, Scope& scope, const Options& options, Case& result);

}  // namespace gpubench::spec
