#include "baseline/stored_cases.hpp"

#include <algorithm>

#include "process/git.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"

namespace gpubench::baseline {
namespace {

/// A spec that is gone may have been the only one to name its folder of baselines, so such folders
/// are found by their files: in git by the tracked ones, and else by those under the folder.
std::vector<fs::path> likely_baselines(const fs::path& folder, const fs::path& tree,
                                       const std::set<std::string>& device_keys) {
  std::vector<fs::path> files;
  if (!tree.empty() && !find_program("git").empty()) {
    for (const auto& name :
         split(process::git(tree, {"ls-files", "-z", "--", "*.json"}).output, '\0'))
      files.push_back(tree / name);
  }
  for (const auto& found : search_folder(folder, ".json", is_hidden))
    files.push_back(resolved(found.path));
  std::erase_if(files, [&](const fs::path& file) {
    return !device_keys.contains(file.parent_path().filename());
  });
  return files;
}

/// Other JSON files may lie beside baselines.
bool may_be_a_baseline(const fs::path& file) {
  auto text = read_if_present(file);
  std::erase(text, '\0');
  return mentions(text, "\"gpubench\"") && !mentions(text, "\"exit_code\"");
}

}  // namespace

StoredCases::StoredCases(const spec::Specs& specs, const fs::path& only_baselines,
                         const std::string& device_key)
    : specs_(specs),
      only_baselines_(only_baselines),
      device_key_(device_key),
      folders_(specs.folders.begin(), specs.folders.end()) {
  for (const auto& suite : specs.suites) {
    spec_files_.insert(resolved(suite.file));
    for (const auto& bench : suite.cases) {
      ids_.insert(bench.id);
      if (bench.undiscovered) undiscovered_.push_back(bench.id);
    }
  }
  std::set<const Suite*> renaming;
  for (const auto& [was, rename] : specs.names.renames)
    renaming.insert(&specs.suites.at(rename.suite));
  for (const auto* suite : renaming) {
    for (const auto& path : store::find_baselines(suite->baselines, suite->name)) {
      const auto key = StoredFile{path}.device_key();
      if (!device_key.empty() && key != device_key) continue;
      for (const auto& result : store::read_results(path).cases) {
        if (!result.was.empty()) stored_renames_.emplace(key, result.id, result.was);
      }
    }
  }
}

Strings StoredCases::heirs_of(const std::string& id, const std::string& device_key) const {
  auto heirs = ids_over(id).empty() ? Strings{} : Strings{id};
  for (const auto& now : specs_.names.successors_of(id)) {
    if (!stored_renames_.contains({device_key, now, id})) heirs.push_back(now);
  }
  return heirs;
}

Strings StoredCases::ids_over(const std::string& id) const {
  if (ids_.contains(id)) return {id};
  auto wholes = undiscovered_;
  std::erase_if(wholes, [&](const auto& whole) { return !is_within(id, whole); });
  return wholes;
}

std::vector<StoredFile> StoredCases::files() const {
  std::vector<StoredFile> files;
  std::set<fs::path> seen;
  std::map<fs::path, fs::path> roots;  // By folder of baselines.
  for (const auto& suite : specs_.suites) {
    roots.try_emplace(suite.baselines, suite.root);
    for (const auto& path : device_key_.empty() ? store::find_baselines(suite.baselines, suite.name)
                                                : std::vector{store::baseline_path(
                                                      suite.baselines, device_key_, suite.name)}) {
      if (seen.insert(resolved(path)).second) files.push_back({path, suite.root, true});
    }
  }
  const auto& only_case = specs_.selection.only_case;
  if (specs_.folders.empty() || !ids_over(only_case).empty()) return files;

  const auto add = [&](const fs::path& path, const fs::path& root) {
    if (seen.insert(resolved(path)).second && may_be_a_baseline(path))
      files.push_back({path, root});
  };
  for (const auto& folder : only_baselines_.empty() ? specs_.folders : std::vector<fs::path>{}) {
    const auto tree = work_tree_of(folder);
    roots.try_emplace((tree.empty() ? folder : tree) / "baselines", tree.empty() ? folder : tree);
  }
  std::set<std::string> keys{device_key_};
  for (const auto& [baselines, root] : roots) {
    // Outside git, locations are relative to each spec's own folder, which only its default
    // baselines tell.
    const bool known = fs::exists(root / ".git") || is_same_file(baselines, root / "baselines");
    for (const auto& path : store::find_baselines(baselines, "")) {
      if (device_key_.empty()) keys.insert(path.parent_path().filename());
      if (keys.contains(path.parent_path().filename())) add(path, known ? root : fs::path());
    }
  }
  for (const auto& folder : only_baselines_.empty() ? specs_.folders : std::vector<fs::path>{}) {
    const auto tree = work_tree_of(folder);
    for (const auto& path : likely_baselines(folder, tree, keys)) {
      // Another set of baselines for a suite that is run is for runs with other flags.
      if (std::ranges::count(specs_.suites, path.stem().string(), &Suite::name) == 0)
        add(path, tree.empty() ? path.parent_path().parent_path().parent_path() : tree);
    }
  }
  return files;
}

bool StoredCases::passed_through(const fs::path& spec, const fs::path& tree) const {
  if (find_program("git").empty()) return false;
  const auto [removed, added] = removed_.try_emplace(tree);
  if (added) removed->second = process::lately_removed(resolved(tree));
  return std::ranges::any_of(removed->second, [&](const fs::path& file) {
    return file.filename() == spec.filename() && specs_.searched(file);
  });
}

bool StoredCases::answers_for(const CaseResult& stored, const StoredFile& file) const {
  if (!stored.location) return file.of_a_suite;
  const bool is_claimed = file.of_a_suite && claims(stored.id, file.device_key());
  const auto [answer, added] =
      answers_.try_emplace({file.path, stored.location->file, stored.location->from_baselines});
  if (!added) return is_claimed || answer->second;
  std::vector<fs::path> places;
  const bool in_git = !file.root.empty() && fs::exists(file.root / ".git");
  const auto& from_baselines = stored.location->from_baselines;
  if (!file.root.empty() && (in_git || from_baselines.empty()))
    places.push_back(resolved(file.root) / stored.location->file);
  if (!from_baselines.empty())
    places.push_back(resolved(file.path.parent_path().parent_path()) / from_baselines);
  bool exists_elsewhere = false;
  bool was_here = false;
  for (const auto& typed : places) {
    const auto place = typed.lexically_normal();
    std::error_code ignored;
    const bool is_run = spec_files_.contains(resolved(place));
    const bool exists = fs::is_regular_file(place, ignored);
    for (auto folder = place.parent_path();
         !specs_.folders.empty() && file.of_a_suite && !fs::exists(folder, ignored);
         folder = folder.parent_path())
      folders_.insert(folder);
    exists_elsewhere = exists_elsewhere || (exists && !is_run);
    was_here = was_here || is_run || std::ranges::any_of(folders_, [&](const fs::path& folder) {
                 return is_below(place, folder) || is_below(resolved(place), folder);
               });
  }
  answer->second = !exists_elsewhere && (was_here || file.of_a_suite ||
                                         (in_git && passed_through(places[0], file.root)));
  return is_claimed || answer->second;
}

Location stored_location(const Suite& suite) {
  return {.file = suite.place,
          .from_baselines =
              (resolved(suite.root) / suite.place).lexically_relative(resolved(suite.baselines))};
}

}  // namespace gpubench::baseline
