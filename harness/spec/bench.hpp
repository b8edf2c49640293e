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
/// A built-in workload, named by `kernel`.
void read_builtin(const Node& kernel, Scope& scope, Case& result);
/// A `command`, and the keys that go with it.
void read_command(const Node& key, const Node& bench, Scope& scope, Case& result);
/// The buffers of the user's workload.
void read_buffers(const Node& bench, Scope& scope, Workload& workload);
/// Which of `kernel`, `launch`, `call` and `command` a table has, or null; its own wins over a
/// default.
const Node* workload_key(const Node& table, Scope& scope);
/// The program that `key` of `table` starts. What the table lacks is taken from the bench.
Program read_program(const Node& key, const Node& table, const Node& bench, Scope& scope,
                     const Workload& workload);
/// The `verify` table, and the tolerances of the buffers.
void read_verify(const Node& bench, Scope& scope, Workload& workload);
/// Reports each of these keys that a table sets itself, as having no use with `what`.
void refuse_keys(const Node& table, const Strings& keys, const std::string& what, Scope& scope);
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
