#pragma once

#include <string>
#include <string_view>

#include "model/results.hpp"
#include "store/unknown.hpp"
#include "util/files.hpp"

namespace gpubench::store {

/// The version of the file format that this release writes.
inline constexpr int format_version = 1;

inline constexpr std::size_t max_results_bytes = std::size_t{256} << 20;

/// Results as indented JSON with sorted keys.
std::string to_json(const Results& results, Unknown unknown = Unknown::kept);
/// Parses results; an `InputError` names `origin` and what is wrong.
Results parse_results(std::string_view text, const std::string& origin);
/// The runs in a text of ours, a list of those, or a text of NVBench or Google Benchmark.
std::vector<Results> parse_any_results(std::string_view text, const std::string& origin);
/// The JSON Schema of the format.
std::string results_schema();
/// Reads a results file or a baseline, without its entries for missing cases.
Results read_results(const fs::path& path);

/// Gives a case that replaces a stored one the stored fields which this release does not know.
void keep_unknown_fields(const CaseResult& stored, CaseResult& replacement);
/// The same for the headers of runs, which must have no cases.
void keep_unknown_fields(const Results& stored, Results& replacement);

}  // namespace gpubench::store
