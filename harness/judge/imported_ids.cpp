#include "judge/imported_ids.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "util/files.hpp"

namespace gpubench::judge {
namespace {

using Ids = std::set<std::string>;

fs::path program_of(const Results& run) { return run.environment ? run.environment->program : ""; }

/// A name for each path. Runs of one program may come from different checkouts, so the file's name
/// is enough, unless paths with that name also differ in their folders' names or in the benchmarks
/// that they have.
std::map<fs::path, std::string> program_names(const std::vector<Results*>& side, bool is_history) {
  std::map<fs::path, Ids> ids;
  for (const auto* run : side) {
    for (const auto& result : run->cases) ids[program_of(*run)].insert(result.id);
  }
  std::map<fs::path, std::string> names;
  for (const auto& [path, own] : ids) {
    const bool has_namesake =
        std::ranges::any_of(ids, [&, file = path, ours = &own](const auto& other) {
          const bool elsewhere =
              !is_history && other.first.parent_path().filename() != file.parent_path().filename();
          return other.first.filename() == file.filename() && (elsewhere || other.second != *ours);
        });
    names[path] = has_namesake ? path.parent_path().filename() / path.filename() : path.filename();
  }
  return names;
}

std::string without_gpu(const CaseResult& result) {
  const auto card = result.environment ? result.environment->card : "";
  auto id = replace_all(result.id + "/", "/device=" + encode_id_part(card) + "/", "/");
  id.pop_back();
  return id;
}

}  // namespace

void tell_programs_apart(const std::vector<std::vector<Results*>>& sides, bool is_history) {
  Ids shared;
  std::map<const Results*, std::string> names;
  for (const auto& side : sides) {
    auto by_path = program_names(side, is_history);
    std::map<std::string, std::string> owners;
    for (const auto* run : side) {
      const auto& name = names[run] = by_path[program_of(*run)];
      for (const auto& result : run->cases) {
        if (!name.empty() && owners.try_emplace(result.id, name).first->second != name)
          shared.insert(result.id);
      }
    }
  }
  for (const auto& side : sides) {
    for (auto* run : side) {
      for (auto& result : run->cases) {
        if (shared.contains(result.id) && !names[run].empty())
          result.id += "/program=" + encode_id_part(names[run]);
      }
    }
  }
}

void match_single_gpu(Results& several, const Results& other, bool keep_others) {
  if (several.imported != "NVBench" || other.imported != "NVBench") return;
  std::map<std::string, const CaseResult*> singles;
  for (const auto& result : other.cases) {
    if (without_gpu(result) == result.id) singles[result.id] = &result;
  }
  // The same model counts for more than the same index, which CUDA_VISIBLE_DEVICES changes.
  std::map<std::string, std::pair<std::pair<bool, bool>, CaseResult*>> best;
  for (auto& result : several.cases) {
    const auto single = singles.find(without_gpu(result));
    if (single == singles.end() || single->first == result.id) continue;
    const std::pair fit(
        several.device_key_of(result) == other.device_key_of(*single->second),
        several.provenance_of(result).card == other.provenance_of(*single->second).card);
    auto& chosen = best.try_emplace(single->first, fit, &result).first->second;
    if (fit > chosen.first) chosen = {fit, &result};
  }
  for (const auto& [id, chosen] : best) chosen.second->id = id;
  if (keep_others) return;
  std::erase_if(several.cases, [&](const CaseResult& result) {
    return !best.contains(result.id) && best.contains(without_gpu(result));
  });
}

}  // namespace gpubench::judge
