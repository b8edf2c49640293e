#include "process/git.hpp"

#include <sys/stat.h>

#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::process {

namespace {

/// In a container job the checkout belongs to another user, and git refuses it, since its settings
/// could run that user's code. So can a spec in a folder of theirs.
Strings trust_in(const fs::path& folder) {
  const auto tree = work_tree_of(folder);
  struct stat of_folder{};
  struct stat of_repository{};
  if (tree.empty() || ::stat(folder.c_str(), &of_folder) != 0 ||
      ::stat((tree / ".git").c_str(), &of_repository) != 0 ||
      of_folder.st_uid != of_repository.st_uid)
    return {};
  return {"-c", "safe.directory=" + resolved(tree).string()};
}

std::vector<fs::path> listed_paths(const fs::path& tree, const Strings& arguments) {
  std::vector<fs::path> paths;
  for (const auto& name : split(git(tree, arguments).output, '\0')) {
    if (!name.empty()) paths.push_back(tree / name);
  }
  return paths;
}

std::vector<fs::path> edited_files(const fs::path& tree) {
  return listed_paths(tree, {"diff", "-z", "--name-only", "--no-renames", "HEAD", "--"});
}

/// The number that `git log` prints for its first entry; 0 if there is none.
std::int64_t last_date(const fs::path& tree, const Strings& options) {
  Strings arguments{"--literal-pathspecs", "log", "-1", "--no-show-signature"};
  append(arguments, options);
  auto digits = git(tree, arguments).output;
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return static_cast<std::int64_t>(parse_double(digits).value_or(0));
}

}  // namespace

Completed git(const fs::path& folder, const Strings& arguments) {
  Command command{
      {"git", "--no-optional-locks"}, folder, {{"GIT_TERMINAL_PROMPT", "0"}, {"LC_ALL", "C"}}};
  append(command.argv, trust_in(folder));
  append(command.argv, arguments);
  // Inside a git hook these are set, and would point every command at the user's own index.
  if (!env("GIT_DIR").empty() || !env("GIT_INDEX_FILE").empty() || !env("GIT_WORK_TREE").empty()) {
    command.argv.insert(command.argv.begin(),
                        {"env", "-uGIT_DIR", "-uGIT_INDEX_FILE", "-uGIT_WORK_TREE"});
  }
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

std::vector<fs::path> tracked_files(const fs::path& tree) {
  if (!fs::exists(tree / ".git") || find_program("git").empty()) return {};
  return listed_paths(tree, {"ls-files", "-z", "--recurse-submodules"});
}

History history_of(const fs::path& tree) {
  History history{std::max(last_date(tree, {"--format=%ct"}),
                           last_date(tree, {"-g", "--date=unix", "--format=%gd", "HEAD"})),
                  edited_files(tree)};
  for (const auto& folder : history.edited) {
    std::error_code ignored;
    if (!fs::exists(folder / ".git", ignored)) continue;
    const auto pinned =
        trim(git(tree, {"rev-parse", ":" + folder.lexically_relative(tree).string()}).output);
    if (!git(folder, {"merge-base", "--is-ancestor", pinned, "HEAD"}).ok())
      history.behind_their_pins[folder] = pinned;
  }
  return history;
}

std::vector<fs::path> lately_removed(const fs::path& tree) {
  // The first commit of a shallow clone adds all its files, and no later one deletes them.
  auto files =
      listed_paths(tree, {"log", "--reflog", "-200", "--no-show-signature", "--format=", "-z",
                          "--name-only", "--no-renames", "--diff-filter=AD", "HEAD", "--"});
  append(files, edited_files(tree));
  std::erase_if(files, [](const fs::path& file) {
    std::error_code ignored;
    return fs::exists(file, ignored);
  });
  return files;
}

std::int64_t last_authored(const fs::path& tree, const Strings& files) {
  Strings options{"--no-merges", "--format=%at", "--"};
  append(options, files);
  return last_date(tree, options);
}

bool is_edited(const fs::path& file) {
  const auto folder = file.parent_path();
  // Outside a repository that it accepts, `git diff` compares other things.
  if (work_tree_of(folder).empty() || find_program("git").empty() ||
      !git(folder, {"rev-parse", "--git-dir"}).ok())
    return false;
  // A merged-results pipeline of GitLab has the target's tip in it, and only it sets the first.
  auto target = env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
  if (target.empty()) target = env("CI_MERGE_REQUEST_DIFF_BASE_SHA");
  if (target.empty())
    target = "origin/" + (env("GITHUB_BASE_REF").empty() ? "HEAD" : env("GITHUB_BASE_REF"));
  const auto fork = git(folder, {"merge-base", "--end-of-options", target, "HEAD"});
  return git(folder,
             {"diff", "--quiet", fork.ok() ? trim(fork.output) : "HEAD", "--", file.filename()})
             .exit.code == 1;
}

std::set<std::int64_t> edited_lines(const fs::path& file, const std::string& commit) {
  const auto folder = file.parent_path();
  if (work_tree_of(folder).empty() || find_program("git").empty()) return {};
  const auto diff = git(folder, {"diff-index", "--unified=0", "--ignore-all-space",
                                 "--end-of-options", commit, "--", file.filename()});
  std::set<std::int64_t> lines;
  for (const auto& text : split(diff.output, '\n')) {
    if (!text.starts_with("@@ -")) continue;
    // "@@ -7,2 +7,3 @@", where a count of 1 is left out.
    const auto added = split(split(text, ' ').at(2), ',');
    const auto first = std::stoll(added[0]);
    const auto count = added.size() > 1 ? std::stoll(added[1]) : 1;
    for (auto line = first; line < first + count; ++line) lines.insert(line);
  }
  return lines;
}

}  // namespace gpubench::process
