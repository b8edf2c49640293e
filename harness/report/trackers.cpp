#include <fmt/core.h>

#include <algorithm>

#include "report/json.hpp"
#include "report/renderers.hpp"
#include "report/wording.hpp"

// The JSON of other tools that track benchmarks.

namespace gpubench::report {
namespace {

/// A name within a limit, which still differs from the other names that start alike.
std::string shortened(const std::string& name, std::size_t most) {
  if (name.size() <= most) return name;
  std::uint32_t hash = 0;
  for (const char c : name) hash = hash * 31 + static_cast<unsigned char>(c);
  auto start = clip(name, most - 6);
  return fmt::format("{}-{:08x}", start.substr(0, start.size() - 3), hash);
}

std::string slug_of(const std::string& metric) {
  std::string slug;
  for (const char c : lower(metric)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      slug += c;
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  return shortened(slug, 64);
}

std::string verdict_and_why(const CaseResult& result) {
  auto lines = findings_of(result);
  lines.insert(lines.begin(), verdict_text(result));
  return clip(printable(join(lines, "\n")), 2000);
}

}  // namespace

std::string to_gbench(const Runs& runs) {
  auto rows = Json::array();
  std::size_t family = 0;
  for (const auto& [run, result] : all_worst_first(runs)) {
    if (result->is_missing()) continue;
    const auto name = printable(label_of(runs, *run, *result));
    const auto rounds = result->timing ? result->timing->rounds_ns : std::vector<double>{0};
    Json row(result->metrics);
    row.update(Json{
        {"name", name},
        {"run_name", name},
        {"family_index", family++},
        {"per_family_instance_index", 0},
        {"run_type", "iteration"},
        {"repetitions", rounds.size()},
        {"threads", 1},
        {"iterations", std::max<std::int64_t>(result->timing ? result->timing->setup.chunk : 0, 1)},
        {"time_unit", "ns"},
        {"label", verdict_and_why(*result)}});
    if (!result->timing) {
      const bool failed = is_failure(result->status);
      row[failed ? "error_occurred" : "skipped"] = true;
      row[failed ? "error_message" : "skip_message"] = printable(result->reason);
    }
    for (std::size_t i = 0; i < rounds.size(); ++i) {
      row.update(Json{{"repetition_index", i}, {"real_time", rounds[i]}, {"cpu_time", rounds[i]}});
      rows.push_back(row);
    }
  }
  const Json context{{"executable", "gpubench"},
                     {"date", runs[0].environment.value_or(Provenance{}).date},
                     {"device", device_text(runs[0].device)},
                     {"library_build_type", "release"},
                     {"json_schema_version", 1}};
  return dump({{"context", context}, {"benchmarks", rows}});
}

std::string to_bencher(const Runs& runs) {
  nlohmann::ordered_json benchmarks = nlohmann::ordered_json::object();
  for (const auto& [run, result] : all_worst_first(runs)) {
    if (!result->timing) continue;
    Json measures;
    for (const auto& [metric, value] : result->metrics)
      measures[slug_of(metric)] = {{"value", value}};
    for (const auto& cause : result->verdict ? result->verdict->causes : std::vector<Finding>{})
      measures[slug_of("cause " + cause.kind)] = {{"value", cause.share_pct}};
    const auto [least, most] = std::ranges::minmax(result->timing->rounds_ns);
    measures["latency"] = {
        {"value", result->timing->time_ns}, {"lower_value", least}, {"upper_value", most}};
    benchmarks[shortened(printable(label_of(runs, *run, *result)), 1024)] = measures;
  }
  return benchmarks.dump(2) + "\n";
}

std::string to_action_benchmark(const Runs& runs) {
  auto rows = Json::array();
  for (const auto& [run, result] : all_worst_first(runs)) {
    if (!result->timing) continue;
    const auto [least, most] = std::ranges::minmax(result->timing->rounds_ns);
    rows.push_back({{"name", printable(label_of(runs, *run, *result))},
                    {"unit", "ns"},
                    {"value", result->timing->time_ns},
                    {"range", fmt::format("± {:.3g}", (most - least) / 2)},
                    {"extra", verdict_and_why(*result)}});
  }
  return dump(rows);
}

}  // namespace gpubench::report
