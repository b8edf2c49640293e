#include "process/git.hpp"

#include "core/environment.hpp"
#include "core/quantities.hpp"

namespace gpubench::process {

Completed git(const fs::path& folder, const Strings& arguments) {
  Command command{
      {"git", "--no-optional-locks"}, folder, {{"GIT_TERMINAL_PROMPT", "0"}, {"LC_ALL", "C"}}};
  append(command.argv, arguments);
  return run(command, 600 * second, Child::Output::errors_apart);
}

Revision revision_of(const fs::path& folder) {
  if (work_tree_of(folder).empty() || find_program("git").empty()) return {};
  const auto head = git(folder, {"rev-parse", "--verify", "HEAD"});
  if (!head.ok()) return {};
  // Baselines are JSON, and storing one must not make the next look as if the code had changed.
  const auto changes =
      git(folder, {"status", "--porcelain", "-uno", "--", ":/", ":(top,exclude)*.json"});
  return {trim(head.output), !changes.output.empty()};
}

}  // namespace gpubench::process
