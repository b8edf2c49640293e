#pragma once

#include "model/results.hpp"
#include "spec/load.hpp"

// A submodule that is removed or not checked out takes its specs and its baselines with it, so the
// project around it must remember that it had any.

namespace gpubench::baseline {

/// Notes in a suite's baseline which of the others lie in submodules, and says if that changed it.
bool note_submodule_specs(Results& baseline, const Suite& suite, const std::vector<Suite>& others);

/// A case to stand for each suite so noted that the folders of the specs would hold, if its
/// submodule were there.
std::vector<CaseResult> absent_suites(const Results& baseline, const fs::path& root,
                                      const spec::Specs& specs);

/// Forgets those of them whose submodule has been removed, and returns their ids.
Strings drop_removed_suites(Results& baseline, const fs::path& root, const spec::Specs& specs);

}  // namespace gpubench::baseline
