#pragma once

#include <algorithm>
#include <tuple>

#include "model/trace.hpp"

namespace gpubench {

/// All launches of one kernel in an operation, or all its copies or memsets.
struct Ingredient {
  Activity::Kind kind = Activity::Kind::kernel;
  std::string name;  ///< Of a kernel.
  double count = 0;
  double time_ns = 0;  ///< 0 if the operation was not traced.
  std::string unknown;

  auto key() const { return std::tie(kind, name); }
};

/// What an operation puts on the GPU.
struct Makeup {
  std::vector<Ingredient> ingredients;
  double busy_ns = 0;  ///< In which any of it ran; 0 if the operation was not traced.
  std::string unknown;

  /// With a count of 0 if there is none.
  Ingredient find(Activity::Kind kind, const std::string& name) const {
    const auto same = std::ranges::find(ingredients, std::tie(kind, name), &Ingredient::key);
    return same == ingredients.end() ? Ingredient{kind, name} : *same;
  }

  void add(Activity::Kind kind, const std::string& name, double count, double ns) {
    auto same = std::ranges::find(ingredients, std::tie(kind, name), &Ingredient::key);
    if (same == ingredients.end()) same = ingredients.insert(same, {kind, name});
    same->count += count;
    same->time_ns += ns;
  }
};

}  // namespace gpubench
