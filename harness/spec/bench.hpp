#pragma once

#include "model/case.hpp"
#include "spec/load.hpp"
#include "spec/scope.hpp"

// Each function here reads one part of a bench into a case, and records its faults.

namespace gpubench::spec {

/// The whole case, but for its id and location. Returns its kind; null if it is skipped or has a
/// fault.
const WorkloadKind* read_case(const Node& bench, Scope& scope, const Options& options,
                              Case& result);

/// The user's own metrics and the gates; what they name is added to the counters.
void read_gates(const Node& bench, Scope& scope, const Options& options, Case& result);
/// Throws the fault of an `[[override]]` entry. It must match one of `ids`, unless they are none.
void check_override(const Node& entry, const Strings& ids);
/// The `[[override]]` entries for a case on this device.
std::vector<const Node*> overrides_for(const Scope& scope, const std::string& id);
/// Throws the fault of a `launch__*` name that is not one of those worked out here.
void check_launch_metric(const std::string& name, const Position& at);
/// The counter sets, the pass cap and the number of diagnostic samples.
void read_counters(const Node& bench, Scope& scope, const Options& options, Case& result);

}  // namespace gpubench::spec
