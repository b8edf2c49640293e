#include <algorithm>
#include <cmath>

#include "diagnose/readings.hpp"

namespace gpubench::diagnose {
namespace {

constexpr std::size_t most_moves = 3;
constexpr double idle_pct = 5;

/// Counters near zero swing widely by chance, so a change must also be large for the device.
bool is_notable(const Move& move, const Readings& now) {
  const double step = std::abs(move.is - move.was);
  if (move.metric == counter::instructions) return step > 0.0005 * move.was;
  if (move.metric == counter::clock_hz || glob_match(counter::stalls, move.metric)) return false;
  // The hits of an idle cache are mostly the profiler's own.
  if ((move.metric == counter::l1_hit_pct || move.metric == counter::l2_hit_pct) &&
      now[counter::memory_pct] < idle_pct)
    return false;
  if (!is_count(move.metric)) return traits_of(move.metric).unit == "%" && step >= 5;
  const double share = traits_of(move.metric).unit == "bytes" ? now.share_of_dram(step)
                       : mentions(move.metric, "thread_inst") ? now.share_of_instructions(step / 32)
                                                              : now.share_of_cycles(step);
  return step > 0.02 * move.was && share > 0.005;
}

}  // namespace

std::vector<Move> largest_moves(const Readings& old, const Readings& now) {
  std::vector<Move> moves;
  for (const auto& [metric, value] : now.metrics) {
    if (!is_counter(metric) || !old.metrics.contains(metric)) continue;
    if (Move move{metric, old[metric], value}; is_notable(move, now))
      moves.push_back(std::move(move));
  }
  // Counts come first, since a percentage of the time moves whenever the time does.
  std::ranges::stable_sort(moves, std::greater{}, [](const Move& move) {
    return std::pair(is_count(move.metric), std::abs(move.is - move.was) /
                                                std::max(std::abs(move.is), std::abs(move.was)));
  });
  moves.resize(std::min(moves.size(), most_moves));
  return moves;
}

}  // namespace gpubench::diagnose
