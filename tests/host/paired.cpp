#include "store/baseline_store.hpp"
#include "support/repo_box.hpp"

namespace gpubench::test {

TEST_CASE("a paired run needs no baseline, and leaves the checkout as it was") {
  const RepoBox box;
  box.commit();
  CHECK_HAS(box.host({"run", "s.toml", "--against", "HEAD", "--ci"}).exits(0).out, "2 same");
  box.host({"run", "s.toml", "--against", "HEAD", "--set", "other=150us"}).exits(1);
  box.slow_down();
  box.write("s.toml", replace_all(replace_all(box.read("s.toml"), R"(name = "a")", R"(name = "c")"),
                                  "50%", "60%"));
  const auto status = box.git({"status", "--porcelain"});
  const auto report = box.host({"run", "s.toml", "--against", "HEAD"}).exits(1).out;
  CHECK_HAS(report, "against   HEAD (" + box.git({"rev-parse", "--short=12", "HEAD"}));
  CHECK_HAS(report, "1 regressed, 1 new, 1 missing");
  CHECK_HAS(report, "edited by this change:\n  the gate on time was 50%, now 60% (s/b)");
  CHECK_EQ(box.git({"status", "--porcelain"}), status);
  CHECK(fs::is_empty(box.path(".cache/trees")));
  CHECK_HAS(box.host({"run", "s.toml", "--against", "nowhere"}).exits(2).err,
            "is no folder, and no commit");
}

TEST_CASE("the old side may be a folder, and an automatic chunk is the same on both sides") {
  HostBox box;
  box.write("old/s.toml",
            "[[bench]]\nname = 'a'\nkernel = 'builtin:spin'\nparams.ns = '10us'\nrounds = "
            "2\ngate.time = false\n");
  box.write("s.toml", replace_all(box.read("old/s.toml"), "10us", "80us"));
  const auto verdict = box.results({"run", "s.toml", "--device", "host", "--against", "old"})
                           .cases.at(0)
                           .verdict.value();
  CHECK_EQ(join(verdict.notes, "; "), "ns was 10000, now 80000");
  CHECK_EQ(verdict.baseline_rounds_ns.size(), 2);
}

TEST_CASE("a slowdown in a linked library, built from a submodule, is caught") {
  const RepoBox library;
  library.write("wait.cpp", waiter("20"));
  library.commit();
  RepoBox box;
  box.environment["LD_LIBRARY_PATH"] = box.path();
  box.git({"submodule", "add", "-q", library.path(), "lib"});
  box.write("wait.hpp", "void wait();\n");
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "b"
source = "wait.hpp"
build = "c++ -shared -fPIC -Wl,-soname,libwait.so lib/wait.cpp -o libwait.so"
link = "libwait.so"
call = "wait()"
)-");
  box.commit();
  box.write("lib/wait.cpp", waiter("100"));
  CHECK_HAS(box.host({"run", "s.toml", "--against", "HEAD"}).exits(1).out, "1 regressed");
}

TEST_CASE("a submodule's specs are paired with the commit that the project had of it") {
  const RepoBox library;
  library.commit();
  const RepoBox box;
  box.write("s.toml", "[suite]\nname = 'own'\n" + box.read("s.toml"));
  box.git({"submodule", "add", "-q", library.path(), "lib"});
  box.commit();
  box.git({"-C", "lib", "tag", "release"});
  box.write("lib/s.toml", replace_all(box.read("lib/s.toml"), "30us", "150us"));
  box.git({"-C", "lib", "commit", "-qam", "slower"});
  CHECK_HAS(box.host({"run", "lib", "--against", "HEAD"}).exits(1).out, "1 regressed, 1 same");
  CHECK_HAS(box.host({"run", ".", "--against", "HEAD"}).exits(1).out, "1 regressed, 3 same");
  // A name that only the submodule has is its own, and so is any within it.
  box.host({"run", "lib", "--against", "release"}).exits(1);
  box.in_shell(R"(cd lib && "$@")", {"run", ".", "--against", "HEAD", "--device", "host"}).exits(0);
}

TEST_CASE("a spec is missed in any subfolder of a folder that was renamed") {
  const RepoBox box;
  box.write("specs/x/s.toml", box.read("s.toml"));
  box.write("specs/y/t.toml", box.read("s.toml"));
  fs::remove(box.path("s.toml"));
  box.commit();
  fs::rename(box.path("specs"), box.path("perf"));
  fs::remove_all(box.path("perf/x"));
  CHECK_HAS(box.host({"run", "perf", "--against", "HEAD", "--ci"}).exits(4).out, "2 missing");
}

TEST_CASE("a shallow clone gets the remedy") {
  const RepoBox origin;
  origin.commit();
  origin.slow_down();
  origin.commit();
  const HostBox box;
  box.git({"clone", "-q", "--depth=1", "file://" + origin.path().string(), "clone"});
  CHECK_HAS(box.host({"run", "clone/s.toml", "--against", "HEAD~1"}).exits(2).err,
            "git fetch --unshallow");
  box.host({"run", "clone/s.toml", "--against", "HEAD"}).exits(0);
}

TEST_CASE(
    "under another compiler, a baseline whose own commit is as slow is stale, and blames no "
    "author") {
  RepoBox box;
  box.write("wait.cpp",
            waiter(R"(std::atoi(std::getenv("WAIT")))").insert(0, "#include <cstdlib>\n"));
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\nsource = 'wait.cpp'\ncall = 'wait()'\n");
  box.commit();
  box.environment["WAIT"] = "20";
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const auto file = store::find_baselines(box.path("baselines"), "s").at(0);
  write_file(
      file, replace_all(replace_all(read_bytes(file), R"("compiler": ")", R"("compiler": "older )"),
                        R"("hash": ")", R"("hash": "0)"));

  box.environment["WAIT"] = "100";
  CHECK_HAS(box.host({"run", "s.toml", "--ci", "--out", "new.json"}).exits(4).out, "1 stale");
  CHECK_HAS(box.run({"compare", file, "new.json"}).exits(0).out, "1 stale");
  box.write("other.json", replace_all(read_bytes(file), R"("commit": ")", R"("commit": "0)"));
  box.run({"compare", "other.json", "new.json"}).exits(1);
  const auto before = read_bytes(file);
  box.host({"baseline", "update", "s.toml", "--only", "stale"}).exits(0);
  CHECK(read_bytes(file) != before);
  write_file(file, before);
  box.write("s.toml", replace_all(box.read("s.toml"), "wait()", "wait(); wait(); wait()"));
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(1).out,
            "on this card, driver and compiler, it is regressed");
}

TEST_CASE("a checkout of another user, as in a container job, keeps its commit and can be paired") {
  RepoBox box;
  box.write(".gitignore", ".cache\n");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  box.commit();
  const auto commit = trim(box.git({"rev-parse", "HEAD"}));
  box.environment["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1";
  const auto run = box.results({"run", "s.toml", "--device", "host"});
  CHECK_EQ(run.environment.value().commit, commit);
  CHECK_FALSE(run.compared_with.at(0).edited);
  box.slow_down();
  box.host({"run", "s.toml", "--against", "HEAD"}).exits(1);
}

}  // namespace gpubench::test
