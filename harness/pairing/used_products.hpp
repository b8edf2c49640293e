#pragma once

#include "measure/runner.hpp"
#include "pairing/pins.hpp"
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
  using Key = std::pair<std::string, bool>;  ///< A case's id and `old_side`.

  ProductAges& ages_in(const fs::path& tree);
  void add_products(const fs::path& tree, const Strings& files, std::vector<Product>& products);
  void add_build_flags(const Key& key, const Strings& files, std::vector<Product>& products);
  void add_pins(const Job& job, std::vector<TaskResult>& results);

  Relocation relocation_;
  /// The git work tree of each of today's cases that has one.
  std::map<Key, fs::path> trees_;
  std::map<Key, BuildFlags> build_flags_;
  std::map<fs::path, ProductAges> ages_;
  std::map<fs::path, Pins> pins_;
  std::set<std::string> watched_groups_;
};

}  // namespace gpubench::pairing
