#include "support/repo_box.hpp"

// A stored or paired case follows its bench to a new name, and hides no other on the way.

namespace gpubench::test {
namespace {

struct Benches : RepoBox {
  static std::string spin(const std::string& name, const std::string& ns,
                          const std::string& was = "") {
    return "[[bench]]\nname = '" + name + "'\nkernel = 'builtin:spin'\nparams.ns = '" + ns + "'\n" +
           (was.empty() ? "" : "was = '" + was + "'\n");
  }

  void suite(const std::string& name, const std::string& benches) const {
    write("specs/" + name + ".toml", steady_defaults + benches);
  }

  void store() const {
    host({"baseline", "update", "specs"}).exits(0);
    commit();
  }

  /// Runs under `--ci`, against the baselines and then against the last commit.
  void both_ways(Strings words, int code, const std::string& text) const {
    INFO(join(words, " "));
    words.insert(words.begin(), {"run", "--ci"});
    CHECK_HAS(host(words).exits(code).out, text);
    append(words, {"--against", "HEAD"});
    CHECK_HAS(host(words).exits(code).out, text);
  }
};

}  // namespace

TEST_CASE("a bench that takes over another's name keeps its own history") {
  const RepoBox box;
  const auto spin = [](const std::string& name, const std::string& ns, const std::string& was) {
    return "[[bench]]\nname = '" + name + "'\nkernel = 'builtin:spin'\nparams.ns = '" + ns + "'\n" +
           (was.empty() ? "" : "was = 's/" + was + "'\n");
  };
  const auto write = [&](const std::string& benches) {
    box.write("s.toml", steady_defaults + benches);
  };
  const auto both_ways = [&](int code, const std::string& summary) {
    CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(code).out, summary);
    CHECK_HAS(box.host({"run", "s.toml", "--ci", "--against", "HEAD"}).exits(code).out, summary);
  };
  const auto store = [&] {
    box.host({"baseline", "update", "s.toml"}).exits(0);
    box.commit();
  };
  write(spin("sort", "150us", "") + spin("next", "30us", ""));
  store();
  write(spin("sort", "150us", "next"));
  both_ways(1, "1 regressed");
  write(spin("legacy", "150us", "sort") + spin("sort", "150us", "next"));
  both_ways(1, "1 regressed, 1 same");
  write(spin("sort", "30us", "next") + spin("legacy", "150us", "sort"));
  store();
  both_ways(0, "passed: 2 same");
  // Once the rename is stored, the former name is free for a new bench.
  write(spin("sort", "30us", "next") + spin("legacy", "150us", "sort") + spin("next", "5us", ""));
  store();
  both_ways(0, "passed: 3 same");

  // Two swap names, and the one that was quick is now as slow as the other.
  write(spin("a", "150us", "") + spin("b", "30us", ""));
  store();
  box.run({"baseline", "prune", "s.toml"}).exits(0);
  write(spin("b", "150us", "a") + spin("a", "150us", "b"));
  both_ways(1, "1 regressed, 1 same");
  box.host({"baseline", "update", "s.toml", "--filter", "s/b"}).exits(0);
  both_ways(1, "1 regressed, 1 same");
  write(spin("b", "150us", "a") + spin("a", "30us", "b"));
  both_ways(0, "passed: 2 same");
  store();
  both_ways(0, "passed: 2 same");
}

TEST_CASE("a bench that moves back to its former suite is not held against what it left there") {
  const RepoBox box;
  const auto move_to = [&](const std::string& suite, const std::string& rest) {
    fs::remove_all(box.path("specs"));
    box.write("specs/" + suite + ".toml",
              steady_defaults + ("[[bench]]\nname = 'a'\nkernel = 'builtin:spin'\n" + rest));
  };
  move_to("s", "params.ns = '150us'\n");
  box.host({"baseline", "update", "specs"}).exits(0);
  move_to("t", "params.ns = '30us'\nwas = 's/a'\n");
  box.host({"baseline", "update", "specs"}).exits(0);
  move_to("s", "params.ns = '150us'\nwas = 't/a'\n");
  box.host({"run", "specs", "--ci"}).exits(1);
}

TEST_CASE("was finds a bench whose spec file was renamed") {
  const RepoBox box;
  box.commit();
  box.slow_down();
  box.write("t.toml", box.read("s.toml") + "was = 's/b'\n");
  fs::remove(box.path("s.toml"));
  CHECK_HAS(box.host({"run", "t.toml", "--against", "HEAD"}).exits(1).out, "1 regressed, 1 new (");
}

TEST_CASE("a case that loses its id to another is named") {
  const Benches box;
  box.suite("a", Benches::spin("s", "30us") + Benches::spin("t", "150us"));
  box.store();
  box.suite("a", Benches::spin("t", "30us", "a/s"));
  box.both_ways({"specs"}, 0, "compared with a/s, and has taken over the id of another case");
}

TEST_CASE("a stored rename does not stand for a later bench of the former name") {
  for (const std::string suite : {"a", "b"}) {
    const Benches box;
    const auto write = [&](const std::string& moved, const std::string& more) {
      box.suite("a", Benches::spin("rest", "30us") + more + (suite == "a" ? moved : ""));
      if (suite != "a" && !moved.empty()) box.suite(suite, moved);
    };
    write("", Benches::spin("s", "30us"));
    box.store();
    write(Benches::spin("u", "30us", "a/s"), "");
    box.store();
    write(Benches::spin("u", "30us", "a/s"), Benches::spin("s", "150us"));
    box.store();
    box.both_ways({"specs/" + suite + ".toml"}, 0, "passed");
    write(Benches::spin("u", "150us", "a/s"), "");
    box.both_ways({"specs"}, 1, "1 regressed");
    write(Benches::spin("u", "30us", "a/s"), "");
    box.both_ways({"specs"}, 4, "1 missing");
    box.both_ways({"specs", "--filter", "a/*"}, 4, "1 missing");
    box.both_ways({"specs", "--filter", suite + "/u"}, 0, "passed");
    for (const std::string shard : {"1", "2"})
      box.host({"run", "specs", "--ci", "--shard", shard + "/2", "--out", shard + ".json"});
    CHECK_HAS(box.run({"report", "1.json", "2.json"}).exits(4).out, "1 missing");
    box.run({"baseline", "prune", "specs"}).exits(0);
    box.host({"run", "specs", "--ci"}).exits(0);
  }
}

TEST_CASE("no partial update loses the entry that a renamed bench has yet to take along") {
  for (const std::string suite : {"a", "b"}) {
    for (const auto& part :
         {Strings{"--filter", "a/s"}, {"--shard", "1/2"}, {"--only", "new,regressed"}}) {
      const Benches box;
      const auto write = [&](const std::string& ns) {
        const auto moved = Benches::spin("u", ns, "a/s");
        box.suite("a", Benches::spin("s", "150us") + (suite == "a" ? moved : ""));
        if (suite != "a") box.suite(suite, moved);
      };
      box.suite("a", Benches::spin("s", "30us"));
      box.store();
      write("30us");
      box.host({"baseline", "update", "specs", part[0], part[1]}).exits(0);
      write("150us");
      CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(1).out, "1 regressed, 1 same");
    }
  }
}

TEST_CASE("nor does an update of one of two specs that swap their benches") {
  const Benches box;
  box.suite("a", Benches::spin("s", "30us"));
  box.suite("b", Benches::spin("t", "150us"));
  box.store();
  box.suite("a", Benches::spin("s", "150us", "b/t"));
  box.suite("b", Benches::spin("t", "150us", "a/s"));
  box.host({"baseline", "update", "specs/a.toml"}).exits(0);
  CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(1).out, "1 regressed, 1 same");
}

TEST_CASE("each fork of a bench gets its entry, and so does the original") {
  for (const auto& second : {Benches::spin("v", "150us", "a/s"), Benches::spin("s", "150us")}) {
    for (const auto& part : {Strings{"--filter", "a/u"}, {"--only", "new,improved"}}) {
      const Benches box;
      box.suite("a", Benches::spin("s", "30us"));
      box.store();
      box.suite("a", Benches::spin("u", "30us", "a/s") + second);
      box.host({"baseline", "update", "specs", part[0], part[1]}).exits(0);
      CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(1).out, "1 regressed, 1 same");
    }
  }
}

TEST_CASE("a bench that forks within its suite and into another leaves its former name free") {
  for (const char* other : {"a", "z"}) {
    const Benches box;
    box.suite("m", Benches::spin("s", "30us"));
    box.store();
    box.suite("m", Benches::spin("u", "30us", "m/s"));
    box.suite(other, Benches::spin("v", "150us", "m/s"));
    box.host({"baseline", "update", "specs", "--filter", "m/u"}).exits(0);
    CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(1).out, "1 regressed, 1 same");
    box.suite("m", Benches::spin("u", "30us"));
    box.suite(other, Benches::spin("v", "30us"));
    CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(0).out, "passed: 2 same");
  }
}

TEST_CASE("a case that a renamed bench gains is new, whatever a bench of its former name has") {
  const Benches box;
  const auto renamed = [](const std::string& ns, const std::string& values) {
    return Benches::spin("u", ns, "a/s") + "axes.k = " + values + "\n";
  };
  const auto namesake = Benches::spin("s", "150us") + "axes.k = [1, 2]\n";
  box.suite("a", renamed("30us", "[1]"));
  box.store();
  box.suite("a", renamed("30us", "[1]") + namesake);
  box.store();
  box.suite("a", renamed("30us", "[1, 2]") + namesake);
  box.both_ways({"specs"}, 4, "3 same, 1 new");
  box.host({"baseline", "update", "specs", "--only", "new"}).exits(0);
  box.suite("a", renamed("150us", "[1, 2]") + namesake);
  box.host({"run", "specs", "--filter", "a/u/k=2"}).exits(1);
}

TEST_CASE("an entry follows its bench into another folder of baselines") {
  const Benches box;
  const auto suite = [&](const std::string& name, const std::string& benches) {
    box.suite(name, "[suite]\nbaselines = '../of-" + name + "'\n" + benches);
  };
  const auto rest = Benches::spin("rest", "30us");
  suite("a", rest + Benches::spin("s", "30us"));
  box.store();
  suite("a", rest);
  suite("b", Benches::spin("s", "150us", "a/s"));
  box.host({"baseline", "update", "specs", "--only", "new"}).exits(0);
  box.host({"run", "specs/a.toml", "--ci"}).exits(0);
  box.host({"run", "specs/b.toml", "--ci"}).exits(1);
}

TEST_CASE("a fork into another folder of baselines leaves the original its entry") {
  const Benches box;
  const auto suite = [&](const std::string& file, const std::string& name,
                         const std::string& bench) {
    box.suite(file, "[suite]\nname = '" + name + "'\nbaselines = '../of-" + name + "'\n" + bench);
  };
  suite("a1", "a", Benches::spin("rest", "30us"));
  suite("a2", "a", Benches::spin("s", "30us"));
  box.store();
  suite("b", "b", Benches::spin("u", "30us", "a/s"));
  box.host({"baseline", "update", "specs/a1.toml", "specs/b.toml"}).exits(0);
  CHECK_HAS(box.host({"run", "specs", "--ci"}).exits(0).out, "3 same");
}

TEST_CASE("results from before a takeover are compared by the former name, and are not stored") {
  const Benches box;
  box.suite("a", Benches::spin("sort", "150us") + Benches::spin("next", "30us"));
  box.store();
  box.host({"run", "specs", "--out", "old.json"}).exits(0);
  box.suite("a", Benches::spin("sort", "150us", "a/next"));
  CHECK_HAS(box.host({"baseline", "update", "specs", "--from", "old.json"}).exits(2).err,
            "from before a/next was renamed to a/sort");
  box.host({"run", "specs", "--out", "new.json"}).exits(1);
  box.run({"compare", "old.json", "new.json"}).exits(1);
  box.run({"compare", "old.json", "new.json", "--filter", "a/sort"}).exits(1);
  box.run({"compare", "new.json", "new.json"}).exits(0);
}

TEST_CASE("nor are shards from before a takeover, or an update's results") {
  const Benches box;
  box.suite("a", Benches::spin("sort", "150us") + Benches::spin("next", "30us"));
  box.host({"baseline", "update", "specs", "--out", "update.json"}).exits(0);
  box.host({"run", "specs", "--shard", "1/2", "--out", "1.json"}).exits(0);
  box.host({"run", "specs", "--shard", "2/2", "--out", "2.json"}).exits(0);
  box.suite("a", Benches::spin("sort", "150us", "a/next"));
  box.host({"baseline", "update", "specs", "--from", "1.json", "2.json"}).exits(2);
  box.host({"run", "specs", "--out", "new.json"}).exits(1);
  box.run({"compare", "update.json", "new.json"}).exits(1);
}

TEST_CASE("a fork does not hide its skipped original when runs are merged") {
  const Benches box;
  box.suite("a", Benches::spin("s", "30us"));
  box.store();
  box.suite("a", Benches::spin("s", "30us") + "requires = 'device.cc > 900'\n" +
                     Benches::spin("u", "30us", "a/s"));
  box.host({"run", "specs", "--ci", "--filter", "a/s", "--out", "s.json"}).exits(4);
  box.host({"run", "specs", "--ci", "--filter", "a/u", "--out", "u.json"}).exits(0);
  CHECK_HAS(box.run({"report", "s.json", "u.json"}).exits(4).out, "1 missing");
}

TEST_CASE("an update that cannot read the spec which a bench has left fails before it measures") {
  const Benches box;
  box.suite("a", Benches::spin("s", "30us"));
  box.store();
  box.suite("a", Benches::spin("rest", "{env.GPUBENCH_TEST_UNSET}"));
  box.suite("b", Benches::spin("u", "30us", "a/s"));
  CHECK_HAS(box.host({"baseline", "update", "specs/b.toml", "--out", "r.json"}).exits(2).err,
            "a bench has moved from specs/a.toml");
  CHECK_FALSE(fs::exists(box.path("r.json")));
}

TEST_CASE("prune drops the entry of a renamed bench that no longer runs on its device") {
  const Benches box;
  const auto rest = Benches::spin("rest", "30us");
  box.suite("a", rest + Benches::spin("s", "30us"));
  box.store();
  box.suite("a", rest + Benches::spin("u", "30us", "a/s") + "requires = 'device.cc > 900'\n");
  box.host({"run", "specs", "--ci"}).exits(4);
  box.run({"baseline", "prune", "specs"}).exits(0);
  box.host({"run", "specs", "--ci"}).exits(0);
}

TEST_CASE("a filter selects a stored case by the name that its bench has now") {
  const Benches box;
  const auto rest = Benches::spin("rest", "30us");
  box.suite("a", Benches::spin("s", "30us") + "axes.k = [1, 2]\n" + rest);
  box.store();
  box.suite("a", Benches::spin("u", "30us", "a/s") + "axes.k = [1]\n" + rest);
  box.both_ways({"specs", "--filter", "a/u/*"}, 4, "1 missing");
  box.both_ways({"specs", "--set", "k=1"}, 0, "passed: 2 same");
  box.suite("a", Benches::spin("s", "30us") + "axes.k = [1]\n" + Benches::spin("u", "30us", "a/s") +
                     "axes.k = [2]\n" + rest);
  box.both_ways({"specs", "--filter", "a/s/*"}, 0, "passed: 1 same");
  box.suite("a", rest);
  box.suite("b", Benches::spin("u", "30us", "a/s") + "axes.k = [1, 2]\n");
  box.both_ways({"specs", "--filter", "a/*"}, 0, "passed: 1 same");
}

TEST_CASE("a bench that moves to another suite is not missing from the one that it left") {
  const Benches box;
  box.suite("a", Benches::spin("s", "30us") + Benches::spin("rest", "30us"));
  box.store();
  box.suite("a", "# 's' has moved\n" + Benches::spin("rest", "30us"));
  box.suite("b", Benches::spin("u", "30us", "a/s"));
  box.host({"run", "specs/a.toml", "--ci", "--out", "a.json"}).exits(4);
  box.host({"run", "specs/b.toml", "--ci", "--out", "b.json"}).exits(0);
  box.run({"report", "a.json", "b.json"}).exits(0);
  for (const char* shard : {"1/2", "2/2"})
    box.host({"run", "specs", "--ci", "--shard", shard}).exits(0);
  CHECK_HAS(box.host({"baseline", "update", "specs/b.toml"}).exits(0).out, "dropped (moved to b)");
  for (const char* specs : {"specs/a.toml", "specs/b.toml", "specs"})
    box.host({"run", specs, "--ci"}).exits(0);
}

}  // namespace gpubench::test
