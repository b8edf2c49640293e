#include "report/formats.hpp"

#include <algorithm>

#include "report/renderers.hpp"
#include "report/wording.hpp"
#include "store/results_file.hpp"

namespace gpubench::report {

std::vector<std::pair<const Results*, const CaseResult*>> all_worst_first(const Runs& runs) {
  std::vector<std::pair<const Results*, const CaseResult*>> cases;
  for (const auto& run : runs) {
    for (const auto* result : worst_first(run)) cases.emplace_back(&run, result);
  }
  std::ranges::stable_sort(cases, {}, [](const auto& entry) { return standing_of(*entry.second); });
  return cases;
}

std::string render(const Runs& runs, Format format) {
  switch (format) {
    case Format::csv:
      return to_csv(runs);
    case Format::perfetto:
      return to_perfetto(runs);
    case Format::json:
      break;
  }
  return store::to_json(runs[0]);
}

}  // namespace gpubench::report
