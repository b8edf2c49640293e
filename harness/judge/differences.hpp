#pragma once

#include "model/results.hpp"

// What differs between the two sides of a case, for the reader of its verdict.

namespace gpubench::judge {

/// Whether both sides ran the same machine code with the same launch settings.
bool code_unchanged(const CaseResult& old, const CaseResult& now);
/// Says how a case that was only built differs in its code from one that ran; empty if it is not
/// known to.
std::string code_change(const CaseResult& old, const CaseResult& built);

/// Params, launch shape, resources, driver and the like: the sides are compared all the same.
Strings differences(const CaseResult& old, const Provenance& then, const CaseResult& now,
                    const Provenance& today);
/// How two devices of one name differ, as Jetson modules and some GeForce cards do; empty if they
/// are not known to.
std::string other_hardware(const DeviceInfo& old, const DeviceInfo& now);

/// Whether the driver or the compiler is another one.
bool tools_differ(const CaseResult& old, const Provenance& then, const CaseResult& now,
                  const Provenance& today);
/// Whether the sides ran on two cards of one model, and differ by no more than such cards can.
bool card_may_explain(const Verdict& verdict, const Provenance& then, const Provenance& today);
/// The gates that were added, changed or taken away.
Strings gate_edits(const Gates& old, const Gates& now);

}  // namespace gpubench::judge
