#include "process/checkout.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/error.hpp"
#include "process/git.hpp"
#include "process/lock.hpp"

namespace gpubench::process {
namespace {

std::string git_or_fail(const fs::path& folder, const Strings& arguments) {
  const auto done = git(folder, arguments);
  if (!done.ok())
    throw InputError(fmt::format("git {} failed: {}", arguments[0], trim(done.errors)));
  return done.output;
}

fs::path git_path(const fs::path& repository, const std::string& name) {
  return repository / trim(git_or_fail(repository, {"rev-parse", "--git-path", name}));
}

/// `repository` is a work tree or a git folder.
void check_out(const fs::path& repository, const std::string& commit, const fs::path& target) {
  fs::create_directories(target);
  Strings init{"init", "--quiet", "--template="};
  if (commit.size() > 40) init.emplace_back("--object-format=sha256");
  git_or_fail(target, init);
  fs::create_directories(target / ".git/objects/info");
  write_file(target / ".git/objects/info/alternates",
             git_path(repository, "objects").string() + "\n");
  if (const auto shallow = git_path(repository, "shallow"); fs::exists(shallow))
    fs::copy(shallow, target / ".git");
  git_or_fail(target, {"-c", "lfs.storage=" + git_path(repository, "lfs").string(), "checkout",
                       "--quiet", "--detach", commit});

  // An entry is "MODE TYPE ID<tab>PATH", and this mode marks a submodule.
  for (const auto& entry : split(git_or_fail(target, {"ls-tree", "-rz", commit}), '\0')) {
    if (!entry.starts_with("160000 ")) continue;
    const auto path = entry.substr(entry.find('\t') + 1);
    const auto wanted = split(entry.substr(0, entry.find('\t')), ' ').at(2);
    const auto own = fs::exists(repository / path / ".git")
                         ? repository / path
                         : git_path(repository, "modules/" + path);
    // A submodule that the user never set up is not needed by their build either.
    if (!fs::exists(own)) continue;
    if (!git(own, {"cat-file", "-e", wanted}).ok()) {
      throw InputError(fmt::format(
          "the submodule {} lacks the old side's commit; run `git -C {} fetch origin {}`", path,
          shell_quote(display_path(own)), wanted));
    }
    check_out(own, wanted, target / path);
  }
}

}  // namespace

Checkout::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// The same folder each time lets the build cache find its work again.
Checkout::Checkout(const fs::path& repository, const std::string& commit, const fs::path& home)
    : lock_(try_lock(fmt::format("tree {}", std::hash<std::string>{}(home)))),
      folder_{lock_ ? home : fs::path(fmt::format("{}-{}", home.string(), ::getpid()))} {
  fs::remove_all(folder_.path);
  check_out(repository, commit, folder_.path);
}

std::string resolve_commit(const fs::path& repository, const std::string& revision) {
  const auto found = git(
      repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (found.ok()) return trim(found.output);
  const bool shallow =
      trim(git_or_fail(repository, {"rev-parse", "--is-shallow-repository"})) == "true";
  throw InputError(
      fmt::format("'{}' is no folder, and no commit of this repository{}", revision,
                  shallow ? ", which is a shallow clone; run `git fetch --unshallow`, or check out "
                            "with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)"
                          : ""));
}

}  // namespace gpubench::process
