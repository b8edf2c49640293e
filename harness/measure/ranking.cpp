#include "measure/ranking.hpp"

#include <set>

#include "measure/rounds.hpp"

namespace gpubench::measure {
namespace {

bool may_go_on(const CaseRun& variant) {
  const auto& settings = variant.bench().rounds;
  const auto taken = std::ssize(variant.result().timing.value().rounds_ns);
  return settings.rounds ? taken < *settings.rounds
                         : taken < judge::least_rounds || variant.spent_ns() < settings.budget_ns;
}

}  // namespace

void take_ranking_rounds(const std::vector<CaseRun*>& variants, const judge::RankBy& by,
                         const Results& run, Runner& runner, Progress& progress) {
  std::vector<const CaseResult*> results;
  for (const auto* variant : variants) results.push_back(&variant->result());
  RoundTaker taker(judge::Purpose::ranking, runner, progress);
  for (;;) {
    std::set<const CaseResult*> contenders;
    for (const auto& ranking : judge::rank_cases(results, by, run)) {
      for (const auto& variant : ranking.variants) {
        if (variant.place && variant.place->wants_round) contenders.insert(variant.result);
      }
    }
    std::vector<CasePair> open;
    for (auto* variant : variants) {
      const auto& result = variant->result();
      const bool is_wanted = result.timing ? contenders.contains(&result) && may_go_on(*variant)
                                           : result.status == Status::ok;
      variant->set_timed(!is_wanted);
      variant->set_screening(!result.timing);
      if (is_wanted) open.push_back({variant});
    }
    if (open.empty()) return;
    taker.take(open);
  }
}

}  // namespace gpubench::measure
