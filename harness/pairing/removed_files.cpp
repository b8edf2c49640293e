#include "pairing/removed_files.hpp"

#include <fmt/core.h>

#include <set>

#include "util/error.hpp"
#include "util/open_watch.hpp"

namespace gpubench::pairing {
namespace {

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
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (!folders.contains(entry)) fs::create_symlink(entry, root / entry.path().relative_path());
    }
  }
}

}  // namespace

void refuse_removed_files(const Strings& removed, Job calls, measure::Runner& runner) {
  if (removed.empty()) return;
  const TemporaryFolder root;
  mirror_into(root.path(), removed);
  Strings empty_files;
  for (const fs::path file : removed) {
    const auto place = root.path() / file.relative_path();
    // It has been made since, and writing to the link would empty it.
    if (fs::is_symlink(place)) continue;
    write_file(empty_files.emplace_back(place), "");
  }
  for (auto& task : calls.tasks) {
    task.kind = TaskKind::exec;
    task.workload.folder = root.path() / fs::current_path().relative_path();
  }
  const OpenWatch watch(empty_files);
  runner.run(calls);
  for (const fs::path file : watch.opened()) {
    // What the code has written is no input.
    if (std::error_code ignored; fs::file_size(file, ignored) != 0) continue;
    throw InputError(fmt::format(
        "a call of the baseline revision opens {}, which the current tree no longer has, so that "
        "revision would run without it; keep the file until both name it by a path that starts "
        "with {{root}}, or compare with a stored baseline",
        display_path("/" / file.lexically_relative(root.path()))));
  }
}

}  // namespace gpubench::pairing
