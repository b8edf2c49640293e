#pragma once

#include <set>

#include "model/baseline_edit.hpp"
#include "model/results.hpp"
#include "spec/load.hpp"

// How a stored case follows its bench to a new name.

namespace gpubench::baseline {

/// The other spec that a stored case is from, if that still has a bench of its name.
std::string other_owner(const CaseResult& stored, const Suite& suite);

/// The stored cases that a suite's `was` keys name in other suites' files, and that its own
/// baseline has yet to take over.
std::vector<CaseResult> from_other_suites(const Suite& suite, const std::string& device_key);

/// Moves the entries of renamed cases to their new ids, and returns those ids. `former` holds those
/// from other suites.
std::set<std::string> carry_over(Results& baseline, const Suite& suite, const Results& run,
                                 const std::vector<CaseResult>& former);

/// Takes the entries that a suite's baseline has taken over out of their former suites' files.
std::vector<BaselineEdit> drop_moved(const Suite& suite, const std::string& device_key,
                                     const std::vector<CaseResult>& former);

/// Throws if updating the selected cases would replace an entry that a renamed bench, which the
/// filters leave out, has yet to take along.
void check_renames_are_kept(const spec::Specs& specs, const std::string& device_key);

}  // namespace gpubench::baseline
