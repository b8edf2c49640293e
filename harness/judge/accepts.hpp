#pragma once

#include "judge/judge.hpp"
#include "model/case.hpp"
#include "model/results.hpp"

namespace gpubench::judge {

/// The widest `accept` of a case that its old side has not absorbed, with the slowdown that it
/// still allows; none if there is no old side. An entry that the old side has stays spent when its
/// reason is reworded or its figure lowered, and raising its figure allows only the difference.
std::optional<Override> open_accept(const CaseResult& now, const CaseResult* old);

/// The overrides that a case has on a device, of a spec that may have been read for none.
std::vector<Override> overrides_on(const std::string& device_key, const Case& bench);

/// Gives a judged run the accepts that the suite has gained since, as when one answers a red job.
/// Only those that cover a case which regressed are added, since the run may be from before the
/// slowdowns of the others. The verdicts stay those that the run gave.
void add_later_accepts(Results& run, const Suite& suite, const OldCases& old);

}  // namespace gpubench::judge
