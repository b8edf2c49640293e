#include <fmt/core.h>

#include "model/counter_sets.hpp"
#include "report/json.hpp"
#include "report/listing.hpp"

namespace gpubench::report {
namespace {

std::string passes_text(std::int64_t passes) { return passes > 0 ? std::to_string(passes) : ""; }

}  // namespace

Listing list_metrics(const ChipMetrics& found, const Style& style) {
  Json json{{"chip", found.chip}};
  Grid metrics({"metric of " + found.chip, ">passes", "unit"});
  for (const auto& metric : found.metrics) {
    metrics.add_row({metric.name, passes_text(metric.passes), metric.unit});
    metrics.add_note(metric.description);
    auto& entry = json["metrics"].emplace_back(
        Json{{"name", metric.name}, {"description", metric.description}, {"unit", metric.unit}});
    if (metric.passes > 0) entry["passes"] = metric.passes;
  }
  Grid sets({"set on " + found.chip, ">passes", "purpose"});
  for (const auto& resolved : found.sets) {
    const auto& set = counter_sets().at(resolved.number);
    sets.add_row(
        {fmt::format("{} {}", set.number, set.name), passes_text(resolved.passes), set.purpose});
    for (const auto& metric : set.metrics) sets.add_note(metric);
    auto& entry = json["sets"].emplace_back(Json{{"number", set.number},
                                                 {"name", set.name},
                                                 {"purpose", set.purpose},
                                                 {"metrics", resolved.metrics}});
    if (resolved.passes > 0) entry["passes"] = resolved.passes;
  }
  auto text = (found.sets.empty() ? metrics : sets).render(style);
  for (const auto& note : found.notes) text += wrap(note, 0, 4);
  return {text, dump(json)};
}

Listing list_checkups(const std::vector<Checkup>& checkups, const Style& style) {
  std::string text;
  auto json = Json::array();
  for (const auto& checkup : checkups) {
    constexpr std::array tones{Tone::good, Tone::warning, Tone::bad};
    constexpr std::size_t indent = 9;
    text += style.paint(fmt::format("{:<{}}", name_of(checkup.state), indent),
                        tones.at(static_cast<std::size_t>(checkup.state))) +
            wrap(checkup.topic + ": " + checkup.finding, indent, indent + 2).substr(indent);
    if (!checkup.remedy.empty()) text += wrap("remedy: " + checkup.remedy, indent + 2, indent + 4);
    json.push_back({{"topic", checkup.topic},
                    {"state", name_of(checkup.state)},
                    {"finding", checkup.finding},
                    {"remedy", checkup.remedy}});
  }
  return {text, dump({{"checks", json}})};
}

}  // namespace gpubench::report
