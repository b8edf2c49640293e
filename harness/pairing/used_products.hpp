#pragma once

#include "measure/runner.hpp"
#include "pairing/product_ages.hpp"
#include "workload/workload.hpp"

namespace gpubench::pairing {

/// Finds the products of the project's own build that each of today's cases links, loads or starts.
class UsedProducts {
 public:
  /// Adds those that are known before a case runs.
  void after_building(const std::vector<Case*>& cases, std::vector<Built>& built);
  /// Runs a job, and adds to each result those that running has shown.
  std::vector<TaskResult> run(Job job, measure::Runner& runner);

 private:
  /// Null outside git.
  ProductAges* ages_of(const Case& bench);
  void add_products(const Case& bench, const fs::path& file, std::vector<Product>& products);

  Relocation relocation_;
  std::map<std::pair<std::string, bool>, const Case*> todays_cases_;  ///< By id and `old_side`.
  std::map<fs::path, ProductAges> ages_;                              ///< By work tree.
  std::set<std::string> watched_groups_;
};

}  // namespace gpubench::pairing
