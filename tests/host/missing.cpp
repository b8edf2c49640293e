#include "support/repo_box.hpp"

// Nothing stored disappears unnoticed.

namespace gpubench::test {
namespace {

/// Specs in two folders, with baselines and a commit. No time is gated, so none can be undecided.
struct StoredRepo : RepoBox {
  explicit StoredRepo(bool in_git = true, const Strings& flags = {}) {
    for (const char* name : {"a/kept", "a/deep/gone", "b/other"})
      write(std::string(name) + ".toml", bench("x") + bench("y"));
    commit();
    if (!in_git) fs::remove_all(path(".git"));
    Strings update{"baseline", "update", "a", "b"};
    append(update, flags);
    host(update).exits(0);
  }

  static std::string bench(const std::string& name) {
    return "[[bench]]\nname = '" + name +
           "'\nkernel = 'builtin:empty'\nrounds = 1\ngate.time = false\n";
  }

  /// The ids that a run under --ci finds missing.
  std::string missing(Strings arguments) const {
    arguments.insert(arguments.begin(), {"run", "--ci", "--report", "json"});
    const auto ran = host(arguments);
    Strings ids;
    for (const auto& result : ran.results().cases) {
      if (result.is_missing()) ids.push_back(result.id);
    }
    ran.exits(ids.empty() ? 0 : 4);
    return join(ids, " ");
  }
};

}  // namespace

TEST_CASE("a deleted spec is missing from its folder, and from no other run") {
  for (const bool in_git : {true, false}) {
    for (const auto& flags : {Strings{}, Strings{"--baselines", "stored"}}) {
      const StoredRepo box(in_git, flags);
      const auto with_flags = [&](Strings words) { return append(words, flags), words; };
      fs::rename(box.path("a/deep/gone.toml"), box.path("a/deep/gone.toml.off"));
      CHECK_EQ(box.missing(with_flags({"a"})), "gone/x gone/y");
      CHECK_EQ(box.missing(with_flags({"a", "--case", "gone/y"})), "gone/y");
      CHECK_HAS(box.run(with_flags({"list", "a", "--report", "ctest"})).exits(0).out, "gone/y");
      for (const char* other : {"b", "a/kept.toml"}) CHECK_EQ(box.missing(with_flags({other})), "");
      CHECK_EQ(box.missing(with_flags({"a", "--filter", "kept/*"})), "");
      box.run(with_flags({"baseline", "prune", "a"})).exits(0);
      CHECK_EQ(box.missing(with_flags({"a", "b"})), "");
    }
  }
}

TEST_CASE("a moved spec keeps its baseline, and a paired run finds it by its ids") {
  const StoredRepo box;
  fs::rename(box.path("a/deep/gone.toml"), box.path("b/gone.toml"));
  for (const auto& against : {Strings{}, Strings{"--against", "HEAD"}}) {
    const auto with = [&](Strings words) { return append(words, against), words; };
    CHECK_EQ(box.missing(with({"a"})), "gone/x gone/y");
    CHECK_EQ(box.missing(with({"a", "b"})), "");
    CHECK_EQ(box.missing(with({"b/gone.toml"})), "");
  }
  box.host({"baseline", "update", "b"}).exits(0);
  CHECK_EQ(box.missing({"a"}), "");
}

TEST_CASE("a case is missing through a link, and when a new requires skips it") {
  const StoredRepo box;
  const Sandbox elsewhere;
  fs::create_directory_symlink(box.path(), elsewhere.path("workspace"));
  box.write("b/other.toml", StoredRepo::bench("x"));
  CHECK_EQ(box.missing({elsewhere.path("workspace/b")}), "other/y");
  box.write("b/other.toml",
            StoredRepo::bench("x") + StoredRepo::bench("y") + "requires = 'device.cc > 900'\n");
  CHECK_EQ(box.missing({"b"}), "other/y");
  CHECK_EQ(box.missing({"b", "--against", "HEAD"}), "other/y");
  box.run({"baseline", "prune", "b"}).exits(0);
  CHECK_EQ(box.missing({"b"}), "");
}

TEST_CASE("a folder's search follows links, and names the specs that it leaves out") {
  const StoredRepo box;
  fs::create_directory_symlink("../b", box.path("a/linked"));
  fs::create_directory_symlink("..", box.path("a/loop"));
  box.write("a/LOUD.TOML", StoredRepo::bench("x"));
  box.write("a/.hidden/quiet.toml", StoredRepo::bench("x"));
  box.write(".gitmodules", "[submodule \"lib\"]\n\tpath = a/lib\n");
  for (const char* empty : {"a/lib", "a/li"}) fs::create_directory(box.path(empty));
  const auto listed = box.run({"list", "a", "b/other.toml"}).exits(0);
  CHECK_HAS(listed.err, "a/lib is a submodule that is not checked out");
  CHECK(!mentions(listed.err, "a/li is"));
  CHECK_EQ(listed.out, "LOUD/x\ngone/x\ngone/y\nkept/x\nkept/y\nother/x\nother/y\n");
  CHECK_HAS(listed.err, "a/.hidden is hidden");
}

TEST_CASE("a submodule that held specs is missing if it is not checked out") {
  const StoredRepo box;
  box.write(".gitmodules",
            "[submodule \"lib\"]\n\tpath = a/lib\n[submodule \"fmt\"]\n\tpath = a/fmt\n");
  fs::create_directory(box.path("a/fmt"));
  box.write("a/lib/specs/inner.toml", StoredRepo::bench("x"));
  box.git({"init", "-q", "a/lib"});
  box.host({"baseline", "update", "a"}).exits(0);
  CHECK_EQ(box.missing({"a"}), "");
  fs::remove_all(box.path("a/lib"));
  fs::create_directory(box.path("a/lib"));
  box.host({"baseline", "update", "a"}).exits(0);
  CHECK_EQ(box.missing({"a"}), "inner/not-checked-out");
  CHECK_HAS(box.host({"run", "a"}).out, "git submodule update --init");
  for (const char* other : {"a/deep", "a/kept.toml"}) CHECK_EQ(box.missing({other}), "");
  box.host({"baseline", "prune", "a"}).exits(0);
  CHECK_EQ(box.missing({"a"}), "inner/not-checked-out");
}

TEST_CASE("a submodule that held specs is missing once it has left the folder, until a prune") {
  const StoredRepo box;
  for (const char* name : {"inner", "dropped"})
    box.write(std::string("a/lib/specs/") + name + ".toml", StoredRepo::bench("x"));
  box.git({"init", "-q", "a/lib"});
  box.host({"baseline", "update", "a"}).exits(0);
  fs::remove(box.path("a/lib/specs/dropped.toml"));
  box.host({"baseline", "prune", "a/lib"}).exits(0);
  box.host({"baseline", "update", "a"}).exits(0);
  fs::rename(box.path("a/lib"), box.path("lib"));
  CHECK_EQ(box.missing({"a", "lib"}), "");
  box.host({"baseline", "update", "a"}).exits(0);
  CHECK_EQ(box.missing({"a"}), "inner/submodule-removed");
  CHECK_EQ(box.missing({"b"}), "");
  CHECK_HAS(box.host({"baseline", "prune", "a"}).exits(0).out, "inner/submodule-removed");
  CHECK_EQ(box.missing({"a"}), "");
}

TEST_CASE("a spec that was moved and then deleted is missing from its last folder") {
  const StoredRepo box;
  fs::rename(box.path("a/deep/gone.toml"), box.path("b/gone.toml"));
  box.commit();
  fs::remove(box.path("b/gone.toml"));
  CHECK_EQ(box.missing({"b"}), "gone/x gone/y");
  box.commit();
  CHECK_EQ(box.missing({"b"}), "gone/x gone/y");
}

TEST_CASE("a renamed folder is paired though a link has its former name") {
  const StoredRepo box;
  fs::rename(box.path("a"), box.path("c"));
  fs::create_directory_symlink("c", box.path("a"));
  for (const char* name : {"a", "c"}) CHECK_EQ(box.missing({name, "--against", "HEAD"}), "");
  fs::remove(box.path("c/deep/gone.toml"));
  CHECK_EQ(box.missing({"c", "--against", "HEAD"}), "gone/x gone/y");
}

TEST_CASE("a spec that went while its folder was renamed is missing from the new one") {
  const StoredRepo box;
  fs::rename(box.path("a"), box.path("c"));
  fs::remove(box.path("c/deep/gone.toml"));
  CHECK_EQ(box.missing({"c"}), "gone/x gone/y");
  CHECK_EQ(box.missing({"c", "--against", "HEAD"}), "gone/x gone/y");
  CHECK_EQ(box.missing({"b"}), "");
}

TEST_CASE("a spec does not replace the entry of another that has the same suite and bench") {
  const StoredRepo repo;
  repo.write("b/kept.toml", StoredRepo::bench("x") + StoredRepo::bench("z"));
  CHECK_HAS(repo.host({"baseline", "update", "b/kept.toml"}).exits(3).out,
            "this id is stored for a/kept.toml");
  CHECK_HAS(repo.host({"run", "b/kept.toml", "--ci", "--filter", "*x"}).exits(4).out, "1 new");
  repo.write("a/kept.toml", StoredRepo::bench("y"));
  repo.host({"baseline", "update", "b/kept.toml"}).exits(0);
}

}  // namespace gpubench::test
