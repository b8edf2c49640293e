#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpubench {

/// The time in which at least one of these ran. Each has a `start_ns` and an `end_ns`.
template <class Item>
double covered_ns(std::vector<const Item*> items) {
  std::ranges::sort(items, {}, &Item::start_ns);
  std::int64_t busy = 0;
  std::int64_t reached = 0;
  for (const auto* item : items) {
    busy += std::max<std::int64_t>(0, item->end_ns - std::max(item->start_ns, reached));
    reached = std::max(reached, item->end_ns);
  }
  return static_cast<double>(busy);
}

/// Each item's part of `covered_ns`: a time in which several ran is divided equally among them.
template <class Item>
std::vector<double> shares_ns(const std::vector<const Item*>& items) {
  std::vector<std::pair<std::int64_t, std::size_t>> edges;
  edges.reserve(2 * items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    edges.emplace_back(items[i]->start_ns, 2 * i);
    edges.emplace_back(items[i]->end_ns, 2 * i + 1);
  }
  std::ranges::sort(edges);
  std::vector<double> shares(items.size());
  double earned = 0;  // By an item that had been running all along.
  std::int64_t running = 0;
  std::int64_t reached = 0;
  for (const auto& [at, edge] : edges) {
    if (running > 0) earned += static_cast<double>(at - reached) / static_cast<double>(running);
    reached = at;
    const bool ends = edge % 2 == 1;
    running += ends ? -1 : 1;
    shares[edge / 2] += ends ? earned : -earned;
  }
  return shares;
}

}  // namespace gpubench
