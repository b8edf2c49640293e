#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// Results, and the file that they came from.
using NamedRun = std::pair<std::string, Results>;

/// Gives a case the rounds of several comparable runs, in place of its own.
void pool_rounds(CaseResult& result, const std::vector<CaseResult>& runs);

/// Makes one side of a comparison of several runs on one device: a case's rounds are pooled. Shards
/// must be complete.
Results pool_runs(std::vector<NamedRun> runs);

/// The runs themselves.
std::vector<Results*> runs_of(std::vector<NamedRun>& named);

/// The old and the new side of a comparison, each pooled, and with ids that agree.
std::pair<Results, Results> pool_sides(std::vector<NamedRun> old, std::vector<NamedRun> now);

/// One run for each device, of the shards or other parts given. A shard that is missing, there
/// twice or of another split, and a case that is judged twice, are `InputError`s.
std::vector<Results> merge_parts(std::vector<NamedRun> parts);

}  // namespace gpubench::judge
