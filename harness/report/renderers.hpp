#pragma once

#include "report/formats.hpp"

// Private to this folder: one function for each format.

namespace gpubench::report {

/// The cases of all devices, worst first.
std::vector<std::pair<const Results*, const CaseResult*>> all_worst_first(const Runs& runs);
/// A cell of CSV that stays text in a spreadsheet.
std::string csv_text(const std::string& text);

std::string to_csv(const Runs& runs);
std::string to_perfetto(const Runs& runs);

}  // namespace gpubench::report
