#include "pairing/removed_files.hpp"

#include <fmt/core.h>

#include <set>

#include "util/error.hpp"
#include "util/open_watch.hpp"

namespace gpubench::pairing {
namespace {

/// In one folder; a data set may have millions of files.
constexpr int most_links = 4096;

/// Gives `root` the working directory, the folders of `files` and all above those, with links for
/// the rest of what they hold.
void mirror_into(const fs::path& root, const Strings& files) {
  std::set<fs::path> folders{"/"};
  const auto add_with_parents = [&](fs::path folder) {
    while (folders.insert(folder).second) folder = folder.parent_path();
  };
  add_with_parents(fs::current_path());
  for (const fs::path file : files) add_with_parents(file.parent_path());
  for (const auto& folder : folders) {
    fs::create_directories(root / folder.relative_path());
    std::error_code ignored;
    int links = 0;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (++links > most_links) break;
      if (!folders.contains(entry)) fs::create_symlink(entry, root / entry.path().relative_path());
    }
  }
}

Strings opened_by(const Job& calls, const Strings& files, measure::Runner& runner) {
  const OpenWatch watch(files);
  runner.run(calls);
  return watch.opened();
}

/// Those of the removed files that the calls read from the working directory.
Strings looked_for(const Strings& removed, Job calls, measure::Runner& runner) {
  const TemporaryFolder root;
  mirror_into(root.path(), removed);
  Strings empty_files;
  for (const fs::path file : removed) {
    const auto place = root.path() / file.relative_path();
    // It has been made since, and writing to the link would empty it.
    if (fs::is_symlink(place)) continue;
    write_file(empty_files.emplace_back(place), "");
  }
  for (auto& task : calls.tasks)
    task.workload.folder = root.path() / fs::current_path().relative_path();
  Strings files;
  for (const fs::path file : opened_by(calls, empty_files, runner)) {
    // What the code has written is no input.
    if (std::error_code ignored; fs::file_size(file, ignored) == 0)
      files.push_back("/" / file.lexically_relative(root.path()));
  }
  return files;
}

}  // namespace

void refuse_removed_files(const Strings& removed, const Relocation& relocation, Job calls,
                          measure::Runner& runner) {
  if (removed.empty()) return;
  for (auto& task : calls.tasks) task.kind = TaskKind::exec;
  for (const auto& file : looked_for(removed, calls, runner)) {
    // The code may search several folders, and come to its own.
    if (!opened_by(calls, {relocation.counterpart(file)}, runner).empty()) continue;
    throw InputError(fmt::format(
        "a call of the baseline revision opens {}, which the current tree no longer has, so that "
        "revision would run without it; keep the file until both name it by a path that starts "
        "with {{root}}, or compare with a stored baseline",
        display_path(file)));
  }
}

}  // namespace gpubench::pairing
