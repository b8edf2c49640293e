#pragma once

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

/// Throws what `store_renames` would for a bad spec or baseline, and changes nothing.
void check_renames(const spec::Specs& specs, const spec::Options& options,
                   const std::string& device_key);

/// Gives each renamed case of the specs, selected or not, the entry of its former id on a device,
/// and drops those that no case needs any more.
std::vector<BaselineEdit> store_renames(const spec::Specs& specs, const spec::Options& options,
                                        const std::string& device_key);

}  // namespace gpubench::baseline
