#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

fs::path baseline_file(const Sandbox& box) {
  return store::find_baselines(box.path("baselines"), "s").at(0);
}

double stored_ns(const Sandbox& box, const std::string& id) {
  return case_of(store::read_results(baseline_file(box)), id).timing.value().time_ns;
}

}  // namespace

TEST_CASE("a gain in a gated metric is stored, so that the gate holds it") {
  const HostBox box;
  box.write("s.toml",
            "[[bench]]\nname = 'a'\nkernel = 'builtin:empty'\nrounds = 1\nparams.w = "
            "100\nmetrics.cost = 'w'\ngate = { time = false, cost = '1%' }");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.host({"baseline", "update", "s.toml", "--set", "w=50", "--only", "improved"})
                .exits(0)
                .out,
            "replaced (improved)");
  box.host({"baseline", "update", "s.toml", "--set", "w=49.9"}).exits(0);
  CHECK_HAS(box.host({"run", "s.toml", "--set", "w=99"}).exits(1).out, "cost went from 50 to 99");
}

TEST_CASE("update, pass, slow down, fail, accept") {
  const HostBox box;
  box.git({"init", "-q"});
  box.git({"add", "."});
  box.git({"commit", "-qm", "first"});
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "--ci fails on new");
  CHECK_FALSE(fs::exists(box.path("baselines")));
  CHECK_HAS(box.host({"baseline", "update", "s.toml"}).exits(0).out, "2 added");
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(0).out, "passed: 2 same");

  const auto stored = read_bytes(baseline_file(box));
  for (int again = 0; again < 2; ++again) {
    const auto slow =
        box.host({"run", "s.toml", "--ci", "--set", "other=150us", "--out", "new/r.json"}).exits(1);
    CHECK_HAS(slow.out, "1 regressed, 1 same");
    CHECK_HAS(slow.out, " at " + box.git({"rev-parse", "--short=12", "HEAD"}));
    CHECK_HAS(slow.out, "other was 30000, now 150000");
    CHECK_HAS(slow.out, "--filter s/b\n");
  }
  CHECK_EQ(read_bytes(baseline_file(box)), stored);
  const auto results = store::read_results(box.path("new/r.json"));
  CHECK(case_of(results, "s/b").timing->confirm_from >= 3);
  CHECK_EQ(results.exit_code.value(), 1);
  box.run({"compare", baseline_file(box), "new/r.json"}).exits(1);
  box.run({"compare", baseline_file(box), "new/r.json", "--threshold", "2000%"}).exits(0);
  box.run({"compare", baseline_file(box), "new/r.json", "--filter", "s/a", "--ci"}).exits(0);
  CHECK_HAS(box.run({"compare", "new/r.json", baseline_file(box), "--ci"}).exits(0).out,
            "1 improved");

  CHECK_HAS(box.run({"baseline", "update", "s.toml", "--from", "new/r.json"}).exits(0).out,
            "1 replaced, 1 kept");
  box.host({"run", "s.toml", "--ci", "--set", "other=150us"}).exits(0);
}

TEST_CASE("an update leaves alone what is the same, filtered out or not chosen") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const auto first = read_bytes(baseline_file(box));
  const double a = stored_ns(box, "s/a");
  CHECK_HAS(box.host({"baseline", "update", "s.toml", "--set", "other=33us"}).exits(0).out,
            "no baseline was changed");
  box.host({"baseline", "update", "s.toml", "--set", "other=300us", "--only", "new,improved"})
      .exits(0);
  CHECK_EQ(read_bytes(baseline_file(box)), first);

  write_file(baseline_file(box),
             replace_all(first, R"("id": "s/b")", R"("owner": "me", "id": "s/b")"));
  box.host({"baseline", "update", "s.toml", "--set", "other=33us", "--all", "--filter", "s/b"})
      .exits(0);
  CHECK(stored_ns(box, "s/b") >= 33000);
  CHECK_EQ(stored_ns(box, "s/a"), a);
  CHECK_HAS(read_bytes(baseline_file(box)), R"("owner": "me")");
}

TEST_CASE("an update refuses a failed case and keeps its old entry") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const double before = stored_ns(box, "s/b");
  box.write("s.toml", box.read("s.toml") + "timeout = '200ms'\n");
  const auto update =
      box.host({"baseline", "update", "s.toml", "--set", "other=100s", "--all"}).exits(3);
  CHECK_HAS(update.out, "1 replaced, 1 refused");
  CHECK_EQ(stored_ns(box, "s/b"), before);
}

TEST_CASE("list, show and prune work from the files") {
  const HostBox box;
  CHECK_HAS(box.run({"baseline", "list"}).exits(0).out, "no baselines are stored");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.run({"baseline", "list", "--report", "json"}).exits(0).out, R"("cases": 2)");
  box.write("s.toml", box.read("s.toml").substr(0, box.read("s.toml").rfind("[[bench]]")));
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "gpubench baseline prune s.toml\n");
  box.host({"run", "s.toml", "--ci", "--allow", "missing"}).exits(0);
  CHECK_HAS(box.run({"baseline", "show", "s.toml"}).exits(0).out, "s/b");
  CHECK_HAS(box.run({"baseline", "prune", "s.toml"}).exits(0).out, "1 dropped");
  CHECK_FALSE(mentions(box.run({"baseline", "show", "s.toml"}).out, "s/b"));
  box.host({"run", "s.toml", "--ci"}).exits(0);
}

TEST_CASE("an automatic chunk is stored, and taken from the baseline") {
  const HostBox box;
  box.write("s.toml",
            "[[bench]]\nname = 'a'\nkernel = 'builtin:spin'\nparams.ns = '10us'\nrounds = "
            "2\nsamples = 3\ngate.time = false\n");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  auto baseline = store::read_results(baseline_file(box));
  CHECK(baseline.cases.at(0).timing->setup.chunk_auto);
  baseline.cases.at(0).timing->setup.chunk = 4096;
  write_file(baseline_file(box), store::to_json(baseline));
  CHECK_EQ(box.results({"run", "s.toml", "--device", "host"}).cases.at(0).timing->setup.chunk,
           4096);
}

TEST_CASE("no report can replace a baseline, and a broken limit is not mended by one") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.host({"run", "s.toml", "--out", baseline_file(box)}).exits(2).err,
            "would be overwritten");
  CHECK_HAS(box.host({"run", "s.toml", "--baselines", "s.toml"}).exits(2).err, "takes a folder");
  box.write("s.toml", box.read("s.toml") + "gate.time_ns = { max = 1 }\n");
  CHECK_HAS(box.host({"run", "s.toml"}).exits(1).out, "or the limit in the spec");
}

TEST_CASE("two specs of one suite name leave each other's cases alone") {
  const HostBox box;
  box.git({"init", "-q"});
  box.write("x/s.toml", replace_all(box.read("s.toml"), "name = \"", "name = \"x"));
  box.host({"baseline", "update", "s.toml", "x"}).exits(0);
  box.host({"run", "s.toml", "--ci"}).exits(0);
  CHECK_HAS(box.run({"baseline", "prune", "s.toml"}).exits(0).out, "no baseline was changed");
  fs::remove(box.path("x/s.toml"));
  CHECK_HAS(box.run({"baseline", "prune", "s.toml"}).exits(0).out, "2 dropped");
}

TEST_CASE("a damaged baseline is bad input, and is not overwritten") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  write_file(baseline_file(box), R"({"format": "gpub)");
  CHECK_HAS(box.host({"run", "s.toml"}).exits(2).err, "is truncated");
  box.host({"baseline", "update", "s.toml"}).exits(2);
  CHECK_EQ(read_bytes(baseline_file(box)), R"({"format": "gpub)");
}

TEST_CASE("a case that is undecided for its one round is not sent to a paired run") {
  const HostBox box;
  box.write("s.toml", "[[bench]]\nname = 'b'\nkernel = 'builtin:empty'\nrounds = 1\n");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "allows more than one round");
}

}  // namespace gpubench::test
