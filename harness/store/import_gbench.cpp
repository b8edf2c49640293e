#include "store/imports.hpp"
#include "store/tool_results.hpp"

#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

#include "stats/summary.hpp"

namespace gpubench::store {
namespace {

/// Google Benchmark writes local times, which would not sort.
std::string in_utc(const std::string& date) {
  std::tm parts{};
  if (::strptime(date.c_str(), "%FT%T%z", &parts) == nullptr) return date;
  const auto offset = parts.tm_gmtoff;
  return format_date(::timegm(&parts) - offset);
}

/// Until 2018 a row had no type, and an aggregate only a name that ends as this one does.
void mark_old_aggregates(Json& rows) {
  std::set<std::string> names;
  for (auto& row : rows) names.insert(word_in(row["name"]));
  for (auto& row : rows) {
    const auto name = word_in(row["name"]);
    const auto cut = name.rfind('_');
    if (cut == std::string::npos || row["aggregate_name"].is_string() ||
        row["run_type"] == "iteration")
      continue;
    const auto base = name.substr(0, cut);
    const auto ending = name.substr(cut + 1);
    const bool of_repetitions = contains(Strings{"mean", "median", "stddev", "cv"}, ending) &&
                                names.contains(base + "_mean") && names.contains(base + "_stddev");
    const bool of_sizes = (ending == "BigO" || ending == "RMS") && names.contains(base + "_BigO");
    if (of_repetitions || of_sizes)
      row.update({{"run_type", "aggregate"}, {"run_name", base}, {"aggregate_name", ending}});
  }
}

/// Any number in a row that the tool did not put there itself is one of the user's counters.
void add_gbench_counters(Json& row, ToolCase& own) {
  static const Strings fixed{"family_index", "per_family_instance_index",
                             "repetitions",  "repetition_index",
                             "threads",      "iterations",
                             "real_time",    "cpu_time"};
  for (const auto& [key, value] : row.items()) {
    if (value.is_number() && !contains(fixed, key)) own.metrics[key] = value.get<double>();
  }
}

/// An error in any repetition fails the benchmark. A skip counts only if no repetition has a time.
void add_gbench_row(Json& row, CaseResult& result) {
  if (result.status == Status::failed) return;
  if (row["error_occurred"] == true) {
    result = {.id = result.id,
              .status = Status::failed,
              .reason = word_in(row["error_message"]),
              .of_tool = result.of_tool};
    return;
  }
  if (row["skipped"] == true) {
    result.skip_passes = true;
    result.reason = word_in(row["skip_message"]);
    return;
  }
  static const Metrics units{
      {"", 1}, {"ns", 1}, {"us", microsecond}, {"ms", millisecond}, {"s", second}};
  const auto unit = units.find(word_in(row["time_unit"]));
  if (unit == units.end())
    throw InputError(
        fmt::format("{} has the unknown time unit {}", result.id, row["time_unit"].dump()));
  const double ns = number_in(row["real_time"]).value_or(-1) * unit->second;
  if (ns < 0 || !std::isfinite(ns)) return;
  if (row["run_type"] == "aggregate") {
    // An aggregate is never a sample, but a file of aggregates alone still holds one run.
    const bool has_samples = result.work.has_value();
    if (!has_samples && (row["aggregate_name"] == "median" ||
                         (row["aggregate_name"] == "mean" && !result.timing))) {
      result.timing = Timing{.setup = {.method = Method::host}, .time_ns = ns, .rounds_ns = {ns}};
      add_gbench_counters(row, result.of_tool.value());
    }
    return;
  }
  add_gbench_counters(row, result.of_tool.value());
  if (!result.work) result.timing = Timing{.setup = {.method = Method::host}};
  result.timing->rounds_ns.push_back(ns);
  if (!result.work) result.work.emplace();
  result.work->bytes = number_in(row["bytes_per_second"]).value_or(0) * ns / second;
  result.work->items = number_in(row["items_per_second"]).value_or(0) * ns / second;
}

}  // namespace

std::string gbench_name(const std::string& listed) {
  auto parts = split(listed, '/');
  for (auto& part : parts) part = replace_all(encode_id_part(part), "%3D", "=");
  return join(parts, "/");
}

Results import_gbench(Json& json) {
  Results results{.device = {.kind = DeviceKind::host,
                             .name = "as Google Benchmark measured it",
                             .key = "google-benchmark"},
                  .environment = Provenance{.date = in_utc(word_in(json["context"]["date"])),
                                            .program = word_in(json["context"]["executable"])},
                  .imported = "Google Benchmark"};
  check_shared_size(Json::array({json["context"]["date"], json["context"]["executable"]}),
                    json["benchmarks"].size());
  std::map<std::string, std::size_t> places;
  std::map<std::string, std::map<std::string, std::size_t>> instances;
  mark_old_aggregates(json["benchmarks"]);
  for (auto& row : json["benchmarks"]) {
    // These fit a curve to several sizes, and are no times.
    if (row["aggregate_name"] == "BigO" || row["aggregate_name"] == "RMS") continue;
    const auto name = gbench_name(word_in(row[row["run_name"].is_string() ? "run_name" : "name"]));
    // Two benchmarks may be registered under one name.
    auto id = "gbench/" + name;
    auto& namesakes = instances[id];
    const auto instance =
        row["family_index"].dump() + " " + row["per_family_instance_index"].dump();
    if (const auto rank = namesakes.try_emplace(instance, namesakes.size()).first->second; rank > 0)
      id += fmt::format("/namesake={}", rank + 1);
    const auto [place, added] = places.try_emplace(id, results.cases.size());
    if (added) results.cases.push_back({.id = id, .of_tool = ToolCase{name}});
    add_gbench_row(row, results.cases[place->second]);
  }
  for (auto& result : results.cases) {
    if (result.skip_passes && !result.timing) result.status = Status::skipped;
    if (result.timing && std::exchange(result.skip_passes, false))
      result.notes.push_back("a repetition was skipped: " + std::exchange(result.reason, ""));
    if (result.timing) result.timing->time_ns = stats::median(result.timing->rounds_ns);
    const auto work = std::exchange(result.work, std::nullopt).value_or(Work{});
    result.of_tool->work =
        Work{.bytes = round_digits(work.bytes, 7), .items = round_digits(work.items, 7)};
    for (const auto& [metric, amount] :
         {std::pair{"host_gib_s", work.bytes / gibibyte}, {"items_s", work.items}}) {
      const double rate = result.timing ? amount * second / result.timing->time_ns : 0;
      if (rate > 0 && std::isfinite(rate)) result.metrics[metric] = round_digits(rate, 7);
    }
    if (result.status == Status::ok && !result.timing)
      result = {.id = result.id,
                .status = Status::failed,
                .reason = "Google Benchmark gives no finite time for it",
                .of_tool = result.of_tool};
  }
  return results;
}

}  // namespace gpubench::store
