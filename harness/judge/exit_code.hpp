#pragma once

#include "model/results.hpp"
#include "util/error.hpp"

namespace gpubench::judge {

/// The kinds of thing that went unchecked in a judged run and that its policy does not allow.
std::vector<Unchecked> unchecked_kinds(const Results& run);
/// Whether any case was neither skipped nor a failure.
bool measured_any(const Results& run);
/// Whether a run measured no case, and is no shard or single test, which may well have none.
bool is_empty_run(const Results& run);
/// Whether a case leaves something unchecked that its own run does not allow.
bool fails_ci(const CaseResult& result, const Results& run);

/// How a judged run ends.
ExitCode exit_code_of(const Results& run);

}  // namespace gpubench::judge
