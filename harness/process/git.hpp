#pragma once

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

}  // namespace gpubench::process
