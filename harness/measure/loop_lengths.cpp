#include "measure/loop_lengths.hpp"

#include <algorithm>

#include "judge/cross_checks.hpp"

namespace gpubench::measure {
namespace {

constexpr double shortest_loop_ns = 80 * millisecond;
/// NVBench and Google Benchmark look at an operation for as long.
constexpr double longest_loop_ns = 500 * millisecond;

/// What the cases of a round share, by what is known of their code.
constexpr double for_changed_code_ns = 10 * second;
constexpr double for_unknown_code_ns = 1 * second;

double shared_ns(const CasePair& sides) {
  const auto& now = sides.now->result().fingerprint;
  if (sides.old == nullptr || now.empty()) return for_unknown_code_ns;
  return now == sides.old->fingerprint ? 0 : for_changed_code_ns;
}

bool lacks_loop(const CaseRun* side) {
  return side != nullptr && (side->load().is_call() || side->load().python) &&
         side->cross_checks().loop_ns == 0;
}

}  // namespace

std::map<const CaseRun*, double> loop_lengths(const std::vector<CasePair>& pairs,
                                              judge::Purpose purpose) {
  std::map<const CaseRun*, double> lengths;
  if (purpose != judge::Purpose::verdict && purpose != judge::Purpose::baseline) return lengths;
  for (const auto& sides : pairs) {
    for (const auto* side : {sides.now, sides.paired}) {
      if (lacks_loop(side)) lengths[side] = shared_ns(sides);
    }
  }
  // A baseline must have seen all the rare work that a run can, and a second look as much as it.
  for (auto& [side, ns] : lengths) {
    ns = purpose == judge::Purpose::baseline ? longest_loop_ns
                                             : std::clamp(ns / static_cast<double>(lengths.size()),
                                                          shortest_loop_ns, longest_loop_ns);
  }
  for (const auto& sides : pairs) {
    if (sides.old != nullptr && sides.old->timing &&
        judge::host_clock_disagrees(*sides.old->timing, sides.now->cross_checks()))
      lengths[sides.now] = longest_loop_ns;
  }
  return lengths;
}

}  // namespace gpubench::measure
