#include "spec/case_names.hpp"

#include <algorithm>

namespace gpubench::spec {

bool CaseNames::has(const std::string& id) const {
  return ids.contains(id) ||
         std::ranges::any_of(open, [&](const auto& whole) { return is_within(id, whole); });
}

Strings CaseNames::successors_of(const std::string& id) const {
  Strings found;
  for (auto [at, last] = renames.equal_range(bench_of(id)); at != last; ++at) {
    if (const auto now = moved_to(at->second.now, id); has(now)) found.push_back(now);
  }
  return found;
}

void CaseNames::inform(Selection& selection) const {
  for (const auto& [was, rename] : renames) {
    // The cases of a bench that was split, or whose name is in use again, may belong to either.
    if (rename.is_free && renames.count(was) == 1) selection.renamed[was] = rename.now;
    if (!selection.only_case.empty()) continue;
    for (auto id = ids.lower_bound(rename.now); id != ids.end() && id->starts_with(rename.now);
         ++id) {
      if (is_within(*id, rename.now)) selection.former_ids[*id] = moved_to(was, *id);
    }
  }
}

}  // namespace gpubench::spec
