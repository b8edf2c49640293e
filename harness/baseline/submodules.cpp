#include "baseline/submodules.hpp"

#include <algorithm>

#include "spec/search.hpp"

namespace gpubench::baseline {
namespace {

/// While its submodule is there, that one's own baselines answer for a spec.
bool went_with_its_submodule(const fs::path& file, const fs::path& root) {
  return !fs::exists(file) && !spec::is_in_absent_submodule(file) &&
         work_tree_of(file.parent_path()) == root;
}

bool has_suite(const std::vector<Suite>& suites, const std::string& name) {
  return std::ranges::count(suites, name, &Suite::name) > 0;
}

/// The id that stands for a noted suite which the specs should have, and lack; else empty.
std::string id_if_absent(const std::string& name, const fs::path& place, const fs::path& root,
                         const spec::Specs& specs) {
  const auto file = resolved(root) / place;
  if (!specs.searched(file)) return {};
  if (spec::is_in_absent_submodule(file)) return name + absent_suite;
  return went_with_its_submodule(file, resolved(root)) && !has_suite(specs.suites, name)
             ? name + "/submodule-removed"
             : "";
}

}  // namespace

bool note_submodule_specs(Results& baseline, const Suite& suite, const std::vector<Suite>& others) {
  const auto root = resolved(suite.root);
  auto& noted = baseline.submodule_specs;
  const auto before = noted;
  std::erase_if(noted, [&](const auto& each) {
    const auto file = root / each.second;
    return went_with_its_submodule(file, root)
               ? has_suite(others, each.first)
               : !fs::exists(file) && !spec::is_in_absent_submodule(file);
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
    if (auto id = id_if_absent(name, place, root, specs); !id.empty())
      cases.push_back({.id = std::move(id)});
  }
  return cases;
}

Strings drop_removed_suites(Results& baseline, const fs::path& root, const spec::Specs& specs) {
  Strings ids;
  std::erase_if(baseline.submodule_specs, [&](const auto& each) {
    const auto id = id_if_absent(each.first, each.second, root, specs);
    if (id.empty() || id.ends_with(absent_suite)) return false;
    ids.push_back(id);
    return true;
  });
  return ids;
}

}  // namespace gpubench::baseline
