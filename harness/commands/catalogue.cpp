#include "commands/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnose/occupancy.hpp"
#include "model/architecture.hpp"
#include "model/counter_sets.hpp"

namespace gpubench::commands {
namespace {

/// Why the catalogue could not be opened; empty if it could. An unknown chip is an `InputError`.
std::string catalogue_fault(const TaskResult& outcome) {
  if (outcome.status == Status::skipped) throw InputError(outcome.reason);
  if (outcome.status != Status::ok) return outcome.reason;
  for (const auto& problem : outcome.counters.value_or(CounterReading{}).problems) {
    if (problem.fault == CounterFault::profiler) return problem.message;
  }
  return {};
}

void resolve_sets(measure::Workers& workers, ChipMetrics& found) {
  Job job;
  for (const auto& set : counter_sets()) {
    job.tasks.push_back(
        {.kind = TaskKind::plan,
         .id = set.name,
         .counters = {.metrics = set.metrics, .max_passes = 1000, .optional = set.metrics},
         .chip = found.chip});
  }
  const auto outcomes = workers.run(job);
  for (const auto& set : counter_sets()) {
    const auto& outcome = outcomes.at(set.number);
    if (const auto fault = catalogue_fault(outcome); !fault.empty()) {
      add_unique(found.notes, "no pass counts, as " + fault);
      found.sets.push_back({set.number, 0, set.metrics});
      continue;
    }
    auto& resolved =
        found.sets.emplace_back(ChipMetrics::Set{set.number, outcome.counters.value().passes});
    for (const auto& [metric, value] : outcome.counters->values) resolved.metrics.push_back(metric);
    std::ranges::copy_if(set.metrics, std::back_inserter(resolved.metrics), is_launch_metric);
  }
}

}  // namespace

ChipMetrics query_metrics(const MetricQuery& query, const measure::DeviceChoice& choice,
                          measure::Progress& progress) {
  ChipMetrics found{query.chip};
  std::ranges::transform(found.chip, found.chip.begin(),
                         [](unsigned char c) { return std::toupper(c); });
  if (found.chip.empty()) {
    measure::Workers probe({choice.selector}, progress);
    probe.finish();
    found.chip = chip_of(probe.device().cc > 0 ? probe.device().cc : default_cc);
    if (probe.device().cc == 0)
      found.notes.emplace_back("there is no GPU, so this is for an H100; --chip names another");
  }
  measure::Workers workers({"host"}, progress);
  if (query.sets) {
    resolve_sets(workers, found);
    return found;
  }
  auto outcome =
      workers.run({{{.kind = TaskKind::search, .id = query.words, .chip = found.chip}}}).at(0);
  if (const auto fault = catalogue_fault(outcome); !fault.empty()) throw Error(fault);
  found.metrics = std::move(outcome.metrics);
  for (const auto& name : query.words.empty() ? Strings{} : diagnose::launch_metric_names()) {
    if (glob_match("*" + lower(query.words) + "*", name))
      found.metrics.push_back({name, "Worked out from the launch, with no pass"});
  }
  if (found.metrics.empty())
    throw InputError(fmt::format("no metric of {} matches '{}'", found.chip, query.words));
  return found;
}

}  // namespace gpubench::commands
