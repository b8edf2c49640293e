#pragma once

#include "judge/history.hpp"
#include "report/listing.hpp"

namespace gpubench::report {

/// A row for each trend, with its steps and its creep below.
Listing list_trends(const std::vector<judge::Trend>& trends, const Style& style);
/// A chart for each.
std::string history_html(const std::vector<judge::Trend>& trends);
/// What there is to say of one.
Strings trend_findings(const judge::Trend& trend);
/// "2 stepped, 1 crept, 9 flat, 0 unclear".
std::string trend_tally(const std::vector<judge::Trend>& trends);

}  // namespace gpubench::report
