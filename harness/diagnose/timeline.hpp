#pragma once

#include "diagnose/selection.hpp"
#include "model/profile.hpp"

namespace gpubench::diagnose {

/// Cuts a trace down to the time from the launch of the first of some of its work to the end of the
/// last.
void crop(Trace& trace, const Activities& work);
/// Where the time went. The list of kernels is that of `groups`.
TraceSummary summarise(const Trace& trace, const std::vector<KernelGroup>& groups, std::int64_t cc);
/// Adds the GPU's idle gaps, their causes and their fixes to a summary, with its span.
void find_gaps(const Trace& trace, TraceSummary& summary);

}  // namespace gpubench::diagnose
