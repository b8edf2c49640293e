#include "worker/pass_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpubench::worker {
namespace {

constexpr std::size_t max_name_length = 512;

bool is_valid_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_length &&
         std::ranges::all_of(name, [](char c) { return c > ' ' && c < 0x7F; });
}

CounterProblem unknown_metric(Catalog& catalog, const std::string& metric) {
  const auto meant = catalog.suggest(cupti_name(metric));
  return {CounterFault::metric,
          fmt::format("{} is not a metric of {}; {}", metric, catalog.chip(),
                      meant.empty() ? "`ncu --query-metrics` lists them"
                                    : fmt::format("did you mean '{}'?", meant))};
}

}  // namespace

Strings cupti_request(const Strings& metrics) {
  Strings names;
  for (const auto& metric : metrics) add_unique(names, cupti_name(metric));
  add_unique<std::string>(names, duration_metric);
  return names;
}

PassPlan plan_passes(Catalog& catalog, const CounterSettings& settings) {
  PassPlan plan;
  Strings wanted;
  for (const auto& metric : settings.metrics) {
    if (is_valid_name(metric)) {
      wanted.push_back(metric);
    } else {
      plan.problems.push_back(
          {CounterFault::invalid_name,
           fmt::format(
               "'{}' cannot be given to CUPTI; a metric's name is printable ASCII with no spaces",
               printable(metric.substr(0, max_name_length)))});
    }
  }
  if (wanted.empty()) return plan;
  // Asking costs tens of milliseconds, and usually everything fits.
  if (const auto all = catalog.passes(cupti_request(wanted)); all && *all <= settings.max_passes) {
    return {wanted, *all, plan.problems};
  }
  for (const auto& metric : wanted) {
    auto with = plan.metrics;
    with.push_back(metric);
    const auto passes = catalog.passes(cupti_request(with));
    if (!passes) {
      plan.problems.push_back(unknown_metric(catalog, metric));
    } else if (*passes > settings.max_passes) {
      plan.problems.push_back(
          {CounterFault::pass_cap, fmt::format("{} was left out: with it {} passes are needed, and "
                                               "max_passes is {}; raise max_passes or ask for less",
                                               metric, *passes, settings.max_passes)});
    } else {
      plan.metrics = std::move(with);
      plan.passes = *passes;
    }
  }
  return plan;
}

}  // namespace gpubench::worker
