#include "store/imports.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "stats/summary.hpp"

namespace gpubench::store {
namespace {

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
      result.timing =
          Timing{.setup = {.method = method, .cache = cache}, .time_ns = ns, .rounds_ns = {ns}};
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

/// Until early 2022, summaries and axis values were objects, keyed by their names.
void require_known_layout(Json& state) {
  if (state["summaries"].is_object() || state["axis_values"].is_object())
    throw InputError(
        "it is from an NVBench of before 2022, which is too old to read; run the benchmark with a "
        "newer one");
}

}  // namespace

Results import_nvbench(Json& json) {
  auto& arguments = json["meta"]["argv"];
  Results results{.device = {.name = "an unknown GPU"}, .imported = "NVBench"};
  if (arguments.is_array() && !arguments.empty())
    results.environment = Provenance{.program = word_in(arguments[0])};
  std::map<std::string, std::string> names;
  for (auto& device : json["devices"]) names[word_in(device["id"])] = word_in(device["name"]);
  Strings models;
  for (auto& bench : json["benchmarks"]) {
    const auto first = bench["states"].empty() ? Json() : bench["states"].at(0)["device"];
    const bool several =
        std::ranges::any_of(bench["states"], [&](Json& state) { return state["device"] != first; });
    for (auto& state : bench["states"]) {
      require_known_layout(state);
      auto& result =
          results.cases.emplace_back(nvbench_case(word_in(bench["name"]), state, several));
      const auto model = names.find(word_in(state["device"]));
      if (model == names.end()) continue;
      add_unique(models, model->second);
      result.environment = results.environment.value_or(Provenance{});
      result.environment->card = model->first;
      result.environment->device = device_key(model->second);
    }
  }
  if (!models.empty()) results.device.name = join(models, " and ");
  results.device.key = device_key(results.device.name);
  return results;
}

}  // namespace gpubench::store
