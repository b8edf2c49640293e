#pragma once

#include "report/formats.hpp"

// Private to this folder: one function for each format, and what they share.

namespace gpubench::report {

/// The cases of all devices, worst first.
std::vector<std::pair<const Results*, const CaseResult*>> all_worst_first(const Runs& runs);
/// The run whose exit code counts.
const Results& worst_run(const Runs& runs);
/// A case's id, with its device if there are several.
std::string label_of(const Runs& runs, const Results& run, const CaseResult& result);
/// Whether a case alone makes the exit code other than 0.
bool fails_its_run(const Results& run, const CaseResult& result);
/// Text for HTML or XML, in an element or a quoted attribute.
std::string markup_text(std::string_view text);
/// A cell of CSV that stays text in a spreadsheet.
std::string csv_text(const std::string& text);

std::string to_csv(const Runs& runs);
std::string to_html(const Runs& runs);
std::string to_junit(const Runs& runs);
std::string to_ctest(const Runs& runs);
std::string to_openmetrics(const Runs& runs);
std::string to_annotations(const Runs& runs);
std::string to_gbench(const Runs& runs);
std::string to_bencher(const Runs& runs);
std::string to_action_benchmark(const Runs& runs);
std::string to_perfetto(const Runs& runs);

}  // namespace gpubench::report
