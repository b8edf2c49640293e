#pragma once

#include "diagnose/selection.hpp"

namespace gpubench::diagnose {

/// What the time of some selected work leaves out, for one operation: the other work, the gaps and
/// the slower instances of a range.
CrossChecks cross_checks_of(const Trace& trace, const WorkFilter& filter, const Selected& selected,
                            double operations);

}  // namespace gpubench::diagnose
