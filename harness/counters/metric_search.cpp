#include "counters/metric_search.hpp"

#include <algorithm>

#include "counters/pass_plan.hpp"
#include "model/counter_sets.hpp"

namespace gpubench::counters {
namespace {

/// Each takes CUPTI up to 60 ms.
constexpr std::size_t most_costed = 100;

bool has_words(const std::string& text, const std::string& words) {
  return std::ranges::all_of(split(lower(words), ' '),
                             [lowered = lower(text)](const std::string& word) {
                               return glob_match("*" + word + "*", lowered);
                             });
}

}  // namespace

std::vector<MetricInfo> search_metrics(Catalog& catalog, const std::string& words) {
  CounterSettings listed{.max_passes = 1000};
  for (const auto& set : counter_sets()) {
    for (const auto& metric : set.metrics) {
      if (words.empty() || (metric != cupti_name(metric) && has_words(metric, words)))
        add_unique(listed.metrics, metric);
    }
  }
  // A full name is shown as it was typed, with the cost of its own suffix.
  if (mentions(words, ".") && !mentions(words, " ")) listed.metrics.push_back(words);
  std::vector<MetricInfo> found;
  std::vector<std::string> on_chip;
  const auto plan = plan_passes(catalog, listed);
  for (const auto& metric : plan.metrics) {
    found.push_back(catalog.describe(on_chip.emplace_back(plan.on_chip.at(metric))));
    found.back().name = metric;
  }
  for (const bool by_name : {true, false}) {
    for (const auto& base : words.empty() ? Strings{} : catalog.base_names()) {
      if (has_words(base, words) != by_name) continue;
      auto info = catalog.describe(base);
      if (!by_name && !has_words(base + " " + info.description, words)) continue;
      on_chip.push_back(info.name);
      found.push_back(std::move(info));
    }
  }
  for (std::size_t i = 0; i < found.size() && (i < most_costed || words.empty()); ++i)
    found[i].passes = catalog.passes({on_chip[i]}).value_or(0);
  return found;
}

}  // namespace gpubench::counters
