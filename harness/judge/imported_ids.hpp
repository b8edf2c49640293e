#pragma once

#include <vector>

#include "model/results.hpp"

// Another tool's names are unique only within one file. These make the ids of several files agree
// where they mean the same thing, and differ where they do not.

namespace gpubench::judge {

/// Adds `/program=NAME` to each id that different programs of one side have, on all sides.
/// In a history, one program may lie in a folder for each version.
void tell_programs_apart(const std::vector<std::vector<Results*>>& sides, bool is_history = false);

/// An NVBench id names its GPU only in a file of several. Where the other side ran on one GPU, this
/// keeps that GPU's cases alone, under the other side's ids. The rest stay if `keep_others` is set.
void match_single_gpu(Results& several, const Results& other, bool keep_others);

}  // namespace gpubench::judge
