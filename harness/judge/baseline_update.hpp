#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// Which cases `baseline update` stores.
struct UpdateChoice {
  bool all = false;
  std::vector<Outcome> only;  ///< Any verdict if empty.
};

/// The verdict as an update sees it: a gain in a gated metric is an improvement.
Outcome outcome_to_store(const Verdict& verdict);
/// Whether a judged case replaces the stored one. One judged `same` does not, or a creep of
/// changes that are each under the threshold would be absorbed.
bool should_store(const CaseResult& result, const UpdateChoice& choice);
/// A case as a baseline holds it: with its own provenance, and nothing of its comparison.
CaseResult as_stored(CaseResult result, const Results& run);
/// Adds another run's cases. Two measurements of one commit pool their rounds; else the later wins.
void merge_run(Results& into, Results later);

}  // namespace gpubench::judge
