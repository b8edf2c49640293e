#pragma once

#include <map>
#include <set>
#include <string>

#include "process/command.hpp"

namespace gpubench::process {

/// Runs git in a folder.
Completed git(const fs::path& folder, const Strings& arguments);

/// The state of a work tree.
struct Revision {
  std::string commit;  ///< Empty outside git.
  bool dirty = false;
};

/// The commit checked out in a folder, and whether tracked files other than JSON differ from it.
Revision revision_of(const fs::path& folder);

/// The files that git tracks in a work tree and in its submodules; none without git.
std::vector<fs::path> tracked_files(const fs::path& tree);

/// How a work tree got its content. Times are in seconds since 1970.
struct History {
  std::int64_t checked_out = 0;  ///< When HEAD last moved here; its commit's time if unknown.
  std::vector<fs::path> edited;  ///< The files and submodules that differ from HEAD.
  /// The submodules whose checkout does not have the pinned commit in it, with that commit.
  std::map<fs::path, std::string> behind_their_pins;
};
History history_of(const fs::path& tree);

/// The files that the work tree lacks, and that recent commits or checkouts had.
std::vector<fs::path> lately_removed(const fs::path& tree);

/// When the latest change to some files was written, whatever merges or rebases came later.
std::int64_t last_authored(const fs::path& tree, const Strings& files);

/// Whether the change under test edits a file: it differs from where the branch left its target,
/// which CI's variables or `origin/HEAD` name, or else from HEAD.
bool is_edited(const fs::path& file);

/// The lines of a file that a commit did not have; none if git cannot tell.
std::set<std::int64_t> edited_lines(const fs::path& file, const std::string& commit);

}  // namespace gpubench::process
