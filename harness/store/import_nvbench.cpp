#include <fmt/core.h>

#include "store/imports.hpp"
#include "store/tool_results.hpp"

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
  AxisValues written;
  AxisValues listed;
  for (auto& axis : state["axis_values"]) {
    listed.push_back(written.emplace_back(word_in(axis["name"]), word_in(axis["value"])));
    if (const auto real = number_in(axis["value"]); real && axis["type"] == "float64")
      listed.back().second = nvbench_real(*real);
  }
  if (several_devices) written.emplace_back("device", word_in(state["device"]));
  CaseResult result{.id = "nvbench/" + nvbench_name(bench, written),
                    .of_tool = ToolCase{nvbench_name(bench, listed)}};
  if (state["is_skipped"] == true) {
    result.reason = word_in(state["skip_reason"]);
    result.status =
        result.reason.starts_with("Unexpected error") ? Status::failed : Status::skipped;
    // The benchmark asked for it, as a spec does with `requires`.
    result.skip_passes = result.status == Status::skipped;
    return result;
  }
  auto values = nvbench_summaries(state);
  // The batch's time is of warm caches, and cannot stand in for a cold one.
  if (values.contains("nv/cold/sample_size") && values["nv/cold/sample_size"] == 0) {
    result.status = Status::failed;
    result.reason =
        "NVBench kept none of its samples, as happens when the GPU throttles; see its "
        "--throttle-threshold";
    return result;
  }
  auto& own = *result.of_tool;
  for (const auto& [tag, value] : values) own.metrics[tag] = round_digits(value, 15);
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
  if (!result.timing) {
    result.status = Status::failed;
    result.reason = "NVBench gives no time for it";
    return result;
  }
  for (const auto& [tag, metric, scale] :
       {std::tuple{"nv/cold/bw/global/bytes_per_second", "gpu_gib_s", 1 / gibibyte},
        {"nv/cold/bw/item_rate", "items_s", 1.0},
        {"nv/batch/time/gpu/mean", nvbench_batch_metric, second}}) {
    if (const double value = values[tag] * scale; value > 0 && std::isfinite(value))
      result.metrics[metric] = round_digits(value, 7);
  }
  if (const auto batch = result.metrics.find(nvbench_batch_metric); batch != result.metrics.end())
    own.metrics.insert(*batch);
  const auto amount = [&](const std::string& rate) {
    const double per_second = values["nv/cold/bw/" + rate] + values["nv/cpu_only/bw/" + rate];
    return round_digits(per_second * result.timing->time_ns / second, 7);
  };
  own.work = Work{.bytes = amount("global/bytes_per_second"), .items = amount("item_rate")};
  return result;
}

/// Until early 2022, states, summaries and axis values were objects, keyed by their names.
void require_known_layout(Json& states) {
  const auto is_keyed = [](Json& state) {
    return state["summaries"].is_object() || state["axis_values"].is_object();
  };
  if (states.is_object() || std::ranges::any_of(states, is_keyed))
    throw InputError(
        "it is from an NVBench of before February 2022, which is too old to read; run the "
        "benchmark with a newer one");
}

/// A benchmark that runs on the CPU alone has any number for its states' device. It goes with the
/// file's other benchmarks.
void place_cpu_benchmarks(Json& json) {
  const auto is_on_cpu = [](Json& bench) {
    return bench.contains("devices") && bench["devices"].empty();
  };
  auto device = json["devices"].empty() ? Json() : json["devices"].at(0)["id"];
  for (auto& bench : json["benchmarks"]) {
    if (is_on_cpu(bench) || bench["states"].empty()) continue;
    device = bench["states"].at(0)["device"];
    break;
  }
  for (auto& bench : json["benchmarks"]) {
    if (!is_on_cpu(bench)) continue;
    for (auto& state : bench["states"]) state["device"] = device;
  }
}

}  // namespace

std::string nvbench_name(const std::string& benchmark, const AxisValues& values) {
  Strings axes;
  for (const auto& [axis, value] : values)
    axes.push_back("/" + encode_id_part(axis) + "=" + encode_id_part(value));
  std::ranges::sort(axes);
  return encode_id_part(benchmark) + join(axes, "");
}

std::string nvbench_real(double value) { return fmt::format("{:.5g}", value); }

bool is_statistic(const std::string& metric) {
  return metric.starts_with("nv/") &&
         (!metric.starts_with("nv/cupti/") || metric.ends_with("/sample_size") ||
          metric.ends_with("/walltime"));
}

Results import_nvbench(Json& json) {
  auto& arguments = json["meta"]["argv"];
  Results results{.device = {.name = "an unknown GPU"}, .imported = "NVBench"};
  if (arguments.is_array() && !arguments.empty())
    results.environment = Provenance{.program = word_in(arguments[0])};
  std::map<std::string, std::string> names;
  for (auto& device : json["devices"]) names[word_in(device["id"])] = word_in(device["name"]);
  Strings models;
  std::map<std::string, int> namesakes;
  std::size_t states = 0;
  for (auto& bench : json["benchmarks"]) {
    require_known_layout(bench["states"]);
    states += bench["states"].size();
  }
  check_shared_size(Json::array({results.environment.value_or(Provenance{}).program, names}),
                    states);
  place_cpu_benchmarks(json);
  for (auto& bench : json["benchmarks"]) {
    const auto first = bench["states"].empty() ? Json() : bench["states"].at(0)["device"];
    const bool several =
        std::ranges::any_of(bench["states"], [&](Json& state) { return state["device"] != first; });
    for (auto& state : bench["states"]) {
      auto& result =
          results.cases.emplace_back(nvbench_case(word_in(bench["name"]), state, several));
      if (const int rank = ++namesakes[result.id]; rank > 1)
        result.id += fmt::format("/namesake={}", rank);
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
