#include "judge/ranking.hpp"

#include <fmt/core.h>

#include "judge/judge.hpp"
#include "util/error.hpp"

namespace gpubench::judge {
namespace {

bool has_time(const CaseResult& result) {
  return result.timing && std::ranges::min(result.timing->rounds_ns) > 0;
}

Strings notes_on(const std::vector<Variant*>& timed) {
  Strings ways;
  Strings notes;
  for (const auto* variant : timed) {
    const auto& timing = variant->result->timing.value();
    add_unique(ways, fmt::format("the {} method with a {} cache", name_of(timing.setup.method),
                                 name_of(timing.setup.cache)));
    if (!timing.disturbance.empty())
      add_unique(notes, "the order is in doubt, as " + timing.disturbance);
  }
  if (ways.size() > 1)
    notes.push_back("the variants were timed differently: " + join(ways, ", and "));
  return notes;
}

void place_variants(Ranking& ranking, const RankBy& by, const Results& run) {
  std::vector<Variant*> timed;
  std::vector<stats::Values> rounds;
  for (auto& variant : ranking.variants) {
    if (!has_time(*variant.result)) continue;
    timed.push_back(&variant);
    rounds.push_back(variant.result->timing->rounds_ns);
  }
  if (timed.empty()) return;
  // A spec's own threshold is for its gate, and may be as wide as a runner's drift over months.
  const double usual = usual_threshold_pct(*timed[0]->result, run);
  const auto places = stats::rank(rounds, by.threshold_pct.value_or(usual));
  for (std::size_t i = 0; i < timed.size(); ++i) timed[i]->place = places[i];
  ranking.notes = notes_on(timed);
  std::ranges::stable_sort(ranking.variants, {}, [](const Variant& variant) {
    return std::tuple(!variant.place, !variant.wins(), variant.place ? variant.place->ratio : 0);
  });
}

}  // namespace

std::vector<Ranking> rank_cases(const std::vector<const CaseResult*>& cases, const RankBy& by,
                                const Results& run) {
  std::vector<Ranking> rankings;
  std::map<std::string, std::size_t> places;
  for (const auto* result : cases) {
    const auto [rest, taken] = take_axes(result->id, by.axes);
    // A program that failed may have hidden variants.
    if ((taken.empty() && !is_failure(result->status)) || result->is_missing()) continue;
    const auto [place, added] = places.try_emplace(rest, rankings.size());
    if (added) rankings.push_back({rest});
    rankings[place->second].variants.push_back({taken, result});
  }
  for (auto& ranking : rankings) place_variants(ranking, by, run);
  return rankings;
}

std::vector<Ranking> rank_cases(const Results& run, const RankBy& by) {
  std::vector<const CaseResult*> cases;
  for (const auto& result : run.cases) cases.push_back(&result);
  return rank_cases(cases, by, run);
}

void require_axes(const Strings& ids, const Strings& axes) {
  Strings known;
  for (const auto& id : ids) {
    for (const auto& axis : axes_in(id)) add_unique(known, axis);
  }
  for (const auto& axis : axes) {
    if (!contains(known, axis))
      throw InputError(fmt::format("--by: no case has the axis '{}'{}", axis,
                                   known.empty() ? "" : suggest_or_list(axis, known)));
  }
}

bool lacks_a_winner(const std::vector<Ranking>& rankings) {
  const auto has_winner = [](const Ranking& ranking) { return ranking.variants.at(0).wins(); };
  const auto is_skipped = [](const Variant& variant) { return variant.result->skip_passes; };
  return std::ranges::none_of(rankings, has_winner) ||
         std::ranges::any_of(rankings, [&](const Ranking& ranking) {
           return !has_winner(ranking) && !std::ranges::all_of(ranking.variants, is_skipped);
         });
}

}  // namespace gpubench::judge
