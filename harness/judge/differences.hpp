#pragma once

#include "model/results.hpp"

// What differs between the two sides of a case, for the reader of its verdict.

namespace gpubench::judge {

/// Whether both sides ran the same machine code with the same launch settings.
bool code_unchanged(const CaseResult& old, const CaseResult& now);
/// Params, launch shape, resources, driver and the like: the sides are compared all the same.
Strings differences(const CaseResult& old, const Provenance& then, const CaseResult& now,
                    const Provenance& today);
/// Whether the driver or the compiler is another one.
bool tools_differ(const CaseResult& old, const Provenance& then, const CaseResult& now,
                  const Provenance& today);
/// The gates that were added, changed or taken away.
Strings gate_edits(const Gates& old, const Gates& now);

}  // namespace gpubench::judge
