#include "store/result_sets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "store/results_file.hpp"
#include "util/error.hpp"
#include "util/folder_search.hpp"

namespace gpubench::store {
namespace {

/// So that run10 comes after run9.
std::string natural_key(const std::string& name) {
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const auto digits = std::min(name.find_first_not_of("0123456789", i), name.size()) - i;
    if (digits > 0) key += std::string(20 - std::min<std::size_t>(digits, 20), '0');
    key += name.substr(i, std::max<std::size_t>(digits, 1));
    i += std::max<std::size_t>(digits, 1);
  }
  return key;
}

std::vector<fs::path> files_in(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {path};
  std::map<std::pair<std::string, std::string>, fs::path> found;
  for (const auto& file : search_folder(path, ".json"))
    found[{natural_key(file.path), file.path}] = file.path;
  if (found.empty())
    throw InputError(fmt::format("the folder {} has no .json files", display_path(path)));
  std::vector<fs::path> files;
  for (const auto& [key, file] : found) files.push_back(file);
  return files;
}

}  // namespace

void for_each_run(const Strings& paths, Copies copies,
                  const std::function<void(const std::string& file, Results run)>& take) {
  std::set<std::size_t> seen;
  std::set<fs::path> files;
  for (const auto& path : paths) {
    for (const auto& file : files_in(path)) {
      const bool again = !files.insert(resolved(file)).second;
      const auto text = read_text(file, max_results_bytes);
      if (copies == Copies::dropped && !seen.insert(std::hash<std::string>{}(text)).second)
        continue;
      for (auto& run : parse_any_results(text, display_path(file))) {
        // A shard that is named twice may stand where another was meant, so that is left to be
        // refused.
        if (!again || (run.selection && run.selection->shard))
          take(display_path(file), std::move(run));
      }
    }
  }
}

std::vector<std::pair<std::string, Results>> read_runs(const Strings& paths, Copies copies) {
  std::vector<std::pair<std::string, Results>> runs;
  for_each_run(paths, copies, [&](const std::string& file, Results run) {
    runs.emplace_back(file, std::move(run));
  });
  return runs;
}

}  // namespace gpubench::store
