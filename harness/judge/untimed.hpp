#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// Which library, program or package of a case lacks the change under test; empty if none does.
std::string old_code_used(const CaseResult& old, const CaseResult& now);

/// How the project's own build has changed in a way that the code which was timed does not show;
/// empty if it has not.
std::string unseen_build_change(const CaseResult& old, const CaseResult& now);

/// The time leaves out outliers, the very first operation, other threads' work and, in a graph, the
/// host's launches. If one has grown so much that an equal time proves nothing, this says so; else
/// it is empty. Each may also grow by `accepted_pct`.
std::string untimed_growth(const CaseResult& old, const CaseResult& now, double accepted_pct);

}  // namespace gpubench::judge
