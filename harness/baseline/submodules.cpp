#include "baseline/submodules.hpp"

#include <algorithm>

#include "spec/search.hpp"

namespace gpubench::baseline {

bool note_submodule_specs(Results& baseline, const Suite& suite, const std::vector<Suite>& others) {
  const auto root = resolved(suite.root);
  auto& noted = baseline.submodule_specs;
  const auto before = noted;
  std::erase_if(noted, [&](const auto& each) {
    return !fs::exists(root / each.second) && !spec::is_in_absent_submodule(root / each.second);
  });
  for (const auto& other : others) {
    if (other.root == suite.root || !fs::exists(other.root / ".git")) continue;
    if (const auto inner = resolved(other.root); inner != root && is_below(inner, root))
      noted[other.name] = (inner / other.place).lexically_relative(root);
  }
  return noted != before;
}

std::vector<CaseResult> absent_suites(const Results& baseline, const fs::path& root,
                                      const spec::Specs& specs) {
  std::vector<CaseResult> cases;
  for (const auto& [name, place] : baseline.submodule_specs) {
    const auto file = resolved(root) / place;
    const auto holds_it = [&](const fs::path& folder) { return is_below(file, folder); };
    if (std::ranges::any_of(specs.folders, holds_it) && spec::is_in_absent_submodule(file))
      cases.push_back({.id = name + absent_suite});
  }
  return cases;
}

}  // namespace gpubench::baseline
