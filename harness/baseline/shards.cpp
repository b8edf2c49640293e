#include "baseline/shards.hpp"

#include <algorithm>
#include <set>

#include "compile/digest.hpp"
#include "stats/summary.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"

namespace gpubench::baseline {
namespace {

/// Of all devices, so that every runner makes the same split whatever its GPU.
std::map<std::string, double> stored_costs(const std::vector<Suite>& suites) {
  std::map<std::string, double> costs;
  for (const auto& suite : suites) {
    for (const auto& file : store::find_baselines(suite.baselines, suite.name)) {
      for (const auto& result : store::read_results(file).cases) {
        if (!result.timing) continue;
        const auto& timing = *result.timing;
        const double guess =
            0.02 + 10 * timing.time_ns *
                       static_cast<double>(std::max<std::int64_t>(timing.setup.chunk, 1)) / second;
        costs[result.id] = std::max(costs[result.id], timing.round_s > 0 ? timing.round_s : guess);
      }
    }
  }
  return costs;
}

}  // namespace

void keep_shard(spec::Specs& specs, Shard shard, bool by_cost) {
  const auto costs = by_cost ? stored_costs(specs.suites) : std::map<std::string, double>{};
  stats::Values known;
  for (const auto& [id, cost] : costs) known.push_back(cost);
  const double usual = known.empty() ? 1 : stats::median(known);
  std::vector<std::pair<double, const Case*>> order;
  for (const auto* bench : specs.cases())
    order.emplace_back(costs.contains(bench->id) ? costs.at(bench->id) : usual, bench);
  std::ranges::sort(order, {}, [](const auto& entry) {
    return std::pair<double, std::string_view>(-entry.first, entry.second->id);
  });

  // The dearest case goes to the shard with the least to do.
  std::set<std::pair<double, std::int64_t>> loads;
  for (std::int64_t index = 1; index <= shard.count; ++index) loads.emplace(0, index);
  std::set<std::string> own;
  Strings split;
  for (const auto& [cost, bench] : order) {
    const auto [load, index] = loads.extract(loads.begin()).value();
    loads.emplace(load + cost, index);
    append(split, {bench->id, std::to_string(index)});
    if (index == shard.index) {
      own.insert(bench->id);
    } else if (shard.index == 1) {
      shard.others.push_back(bench->id);
    }
  }
  std::ranges::sort(shard.others);
  shard.split = compile::digest_all(split).substr(0, 16);
  specs.selection.shard = shard;
  specs.selection.family = std::ssize(order);
  for (auto& suite : specs.suites)
    std::erase_if(suite.cases, [&](const Case& bench) { return !own.contains(bench.id); });
}

}  // namespace gpubench::baseline
