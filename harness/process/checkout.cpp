#include "process/checkout.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "process/git.hpp"
#include "process/lock.hpp"
#include "util/error.hpp"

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

/// A partial clone fetches a commit's files when they are first read, and a diff reads them all at
/// once.
void fetch_files(const fs::path& repository, const std::string& commit) {
  if (!git(repository,
           {"config", "--get-regexp", R"(^remote\..*\.promisor$|^extensions\.partialclone$)"})
           .ok())
    return;
  const auto nothing = trim(git_or_fail(repository, {"hash-object", "-t", "tree", "/dev/null"}));
  if (const auto diff = git(repository, {"diff", "--shortstat", nothing, commit}); !diff.ok())
    throw InputError(
        "this is a partial clone, and the baseline revision's files cannot be fetched: " +
        trim(diff.errors));
}

/// `repository` is a work tree or a git folder.
void check_out(const fs::path& repository, const std::string& commit, const fs::path& target) {
  fetch_files(repository, commit);
  fs::create_directories(target);
  Strings init{"init", "--quiet", "--template="};
  if (commit.size() > 40) init.emplace_back("--object-format=sha256");
  git_or_fail(target, init);
  fs::create_directories(target / ".git/objects/info");
  write_file(target / ".git/objects/info/alternates",
             git_path(repository, "objects").string() + "\n");
  if (const auto shallow = git_path(repository, "shallow"); fs::exists(shallow))
    fs::copy(shallow, target / ".git");
  git_or_fail(target, {"-c", "lfs.storage=" + git_path(repository, "lfs").string(), "-c",
                       "core.sparseCheckout=false", "checkout", "--quiet", "--detach", commit});
  // git ends with 0 even if it could not read a file.
  if (const auto absent = git_or_fail(target, {"ls-files", "--deleted"}); !absent.empty())
    throw InputError(
        fmt::format("the repository lacks the baseline revision's {}; fetch {:.12} in full",
                    split(absent, '\n')[0], commit));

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
          "the submodule {} lacks the baseline revision's commit; run `git -C {} fetch origin {}`",
          path, shell_quote(display_path(own)), wanted));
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

std::string find_commit(const fs::path& repository, const std::string& revision) {
  const auto found = git(
      repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return found.ok() ? trim(found.output) : "";
}

std::string resolve_commit(const fs::path& repository, const std::string& revision) {
  if (auto commit = find_commit(repository, revision); !commit.empty()) return commit;
  const bool shallow =
      trim(git_or_fail(repository, {"rev-parse", "--is-shallow-repository"})) == "true";
  throw InputError(
      fmt::format("'{}' is no folder, and no commit of this repository{}", revision,
                  shallow ? ", which is a shallow clone; run `git fetch --unshallow`, or check out "
                            "with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)"
                          : ""));
}

}  // namespace gpubench::process
