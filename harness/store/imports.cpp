#include "store/imports.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "stats/summary.hpp"

namespace gpubench::store {
namespace {

/// NVBench writes numbers as strings.
std::optional<double> number_in(const Json& value) {
  if (value.is_string()) return parse_double(value.get<std::string>());
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::string word_in(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

Metrics nvbench_summaries(Json& state) {
  Metrics values;
  for (auto& summary : state["summaries"]) {
    for (auto& datum : summary["data"]) {
      if (const auto value = number_in(datum["value"]); value && datum["name"] == "value")
        values[word_in(summary["tag"])] = *value;
    }
  }
  return values;
}

CaseResult nvbench_case(const std::string& bench, Json& state, bool several_devices) {
  Strings axes;
  for (auto& axis : state["axis_values"])
    axes.push_back("/" + encode_id_part(word_in(axis["name"])) + "=" +
                   encode_id_part(word_in(axis["value"])));
  if (several_devices) axes.push_back("/device=" + encode_id_part(word_in(state["device"])));
  std::ranges::sort(axes);
  CaseResult result{.id = "nvbench/" + encode_id_part(bench) + join(axes, "")};
  if (state["is_skipped"] == true) {
    result.reason = word_in(state["skip_reason"]);
    result.status =
        result.reason.starts_with("Unexpected error") ? Status::failed : Status::skipped;
    // The benchmark asked for it, as a spec does with `requires`.
    result.skip_passes = result.status == Status::skipped;
    return result;
  }
  auto values = nvbench_summaries(state);
  // Only newer files have a median, and the two sides must hold the same figure.
  for (const auto& [tag, method, cache] :
       {std::tuple{"nv/cold/time/gpu/mean", Method::stream, Cache::cold},
        {"nv/batch/time/gpu/mean", Method::stream, Cache::warm},
        {"nv/cpu_only/time/cpu/mean", Method::host, Cache::warm}}) {
    const double ns = values[tag] * second;
    if (!result.timing && ns > 0 && std::isfinite(ns))
      result.timing = Timing{.method = method, .cache = cache, .time_ns = ns, .rounds_ns = {ns}};
  }
  if (!result.timing)
    return {.id = result.id, .status = Status::failed, .reason = "NVBench gives no time for it"};
  for (const auto& [tag, metric, scale] :
       {std::tuple{"nv/cold/bw/global/bytes_per_second", "gpu_gib_s", 1 / gibibyte},
        {"nv/cold/bw/item_rate", "items_s", 1.0},
        {"nv/batch/time/gpu/mean", "nvbench_batch_ns", second}}) {
    if (const double value = values[tag] * scale; value > 0 && std::isfinite(value))
      result.metrics[metric] = round_digits(value, 7);
  }
  return result;
}

Results import_nvbench(Json& json) {
  Results results{.device = {.name = "an unknown GPU"}, .imported = "NVBench"};
  Strings models;
  for (auto& bench : json["benchmarks"]) {
    const auto first = bench["states"].empty() ? Json() : bench["states"].at(0)["device"];
    const bool several =
        std::ranges::any_of(bench["states"], [&](Json& state) { return state["device"] != first; });
    for (auto& state : bench["states"]) {
      results.cases.push_back(nvbench_case(word_in(bench["name"]), state, several));
      for (auto& device : json["devices"]) {
        if (device["id"] == state["device"]) add_unique(models, word_in(device["name"]));
      }
    }
  }
  if (!models.empty()) results.device.name = join(models, " and ");
  results.device.key = device_key(results.device.name);
  return results;
}

/// Google Benchmark writes local times, which would not sort.
std::string in_utc(const std::string& date) {
  std::tm parts{};
  if (::strptime(date.c_str(), "%FT%T%z", &parts) == nullptr) return date;
  const auto offset = parts.tm_gmtoff;
  return format_date(::timegm(&parts) - offset);
}

void add_gbench_row(Json& row, CaseResult& result) {
  if (row["error_occurred"] == true || row["skipped"] == true) {
    result.skip_passes = row["error_occurred"] != true;
    result.status = result.skip_passes ? Status::skipped : Status::failed;
    result.reason = word_in(row[result.skip_passes ? "skip_message" : "error_message"]);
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
    if (!result.timing && row["aggregate_name"] == "median")
      result.timing = Timing{.method = Method::host, .time_ns = ns, .rounds_ns = {ns}};
    return;
  }
  if (!result.timing) result.timing = Timing{.method = Method::host};
  result.timing->rounds_ns.push_back(ns);
  if (!result.work) result.work.emplace();
  result.work->bytes = number_in(row["bytes_per_second"]).value_or(0) * ns / second;
  result.work->items = number_in(row["items_per_second"]).value_or(0) * ns / second;
}

Results import_gbench(Json& json) {
  Results results{.device = {.kind = DeviceKind::host,
                             .name = "as Google Benchmark measured it",
                             .key = "google-benchmark"},
                  .environment = Provenance{.date = in_utc(word_in(json["context"]["date"]))},
                  .imported = "Google Benchmark"};
  std::map<std::string, std::size_t> places;
  std::map<std::string, Strings> instances;
  for (auto& row : json["benchmarks"]) {
    if (row.contains("big_o") || row.contains("rms")) continue;
    auto parts = split(word_in(row[row["run_name"].is_string() ? "run_name" : "name"]), '/');
    for (auto& part : parts) part = replace_all(encode_id_part(part), "%3D", "=");
    // Two benchmarks may be registered under one name.
    auto id = "gbench/" + join(parts, "/");
    auto& namesakes = instances[id];
    const auto instance =
        row["family_index"].dump() + " " + row["per_family_instance_index"].dump();
    add_unique(namesakes, instance);
    if (const auto rank = std::ranges::find(namesakes, instance) - namesakes.begin(); rank > 0)
      id += fmt::format("/namesake={}", rank + 1);
    const auto [place, added] = places.try_emplace(id, results.cases.size());
    if (added) results.cases.push_back({.id = id});
    add_gbench_row(row, results.cases[place->second]);
  }
  for (auto& result : results.cases) {
    if (result.status != Status::ok) result.timing.reset();
    if (result.timing) result.timing->time_ns = stats::median(result.timing->rounds_ns);
    const auto work = std::exchange(result.work, std::nullopt).value_or(Work{});
    for (const auto& [metric, amount] :
         {std::pair{"host_gib_s", work.bytes / gibibyte}, {"items_s", work.items}}) {
      const double rate = result.timing ? amount * second / result.timing->time_ns : 0;
      if (rate > 0 && std::isfinite(rate)) result.metrics[metric] = round_digits(rate, 7);
    }
    if (result.status == Status::ok && !result.timing)
      result = {.id = result.id,
                .status = Status::failed,
                .reason = "Google Benchmark gives no finite time for it"};
  }
  return results;
}

}  // namespace

std::string without_non_finite(std::string_view text) {
  std::string mended;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto rest = text.substr(i + (text[i] == '-' ? 1 : 0));
    if (const std::size_t size = quoted                         ? 0
                                 : rest.starts_with("NaN")      ? 3
                                 : rest.starts_with("Infinity") ? 8
                                                                : 0;
        size > 0) {
      mended += "null";
      i = text.size() - rest.size() + size - 1;
      continue;
    }
    mended += text[i];
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == '\\' && i + 1 < text.size()) mended += text[++i];
  }
  return mended;
}

std::optional<Results> import_results(Json& json, const std::string& origin) {
  if (!json.is_object() || json.contains("format") || !json.contains("benchmarks"))
    return std::nullopt;
  const bool nvbench = json.contains("devices") || json.contains("meta");
  try {
    return nvbench ? import_nvbench(json) : import_gbench(json);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is not as {} writes it: {}", origin,
                                 nvbench ? "NVBench" : "Google Benchmark", error.what()));
  }
}

}  // namespace gpubench::store
