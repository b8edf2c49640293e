#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

struct StoredBox : HostBox {
  StoredBox() { host({"baseline", "update", "s.toml"}).exits(0); }

  /// Runs under `--ci` with text after the spec, and bench `b` spinning for a time.
  Ran with(const std::string& more, const std::string& time) const {
    write("s.toml", spec + more);
    return host({"run", "s.toml", "--ci", "--set", "other=" + time});
  }

  std::string spec = read("s.toml");
};

}  // namespace

TEST_CASE("accept lets one slowdown through, and ends once the baseline has it") {
  const StoredBox box;
  const std::string entry =
      "[[override]]\ncases = 's/b'\nreason = 'checks bounds'\naccept = '900%'\n";
  CHECK_HAS(box.with(entry, "120us").exits(0).out, "up to 900% is accepted: checks bounds");
  box.with(entry + "device = 'nvidia-*'\n", "120us").exits(1);
  box.with(entry, "900us").exits(1);
  CHECK_HAS(box.host({"baseline", "update", "s.toml", "--set", "other=60us"}).exits(0).out,
            "1 replaced, 1 kept");
  box.with(entry, "60us").exits(0);
  box.with(entry, "240us").exits(1);
}

TEST_CASE("an accept ends for a case that the stored run did not have to time") {
  const StoredBox box;
  const std::string entry = "[[override]]\ncases = 's/*'\nreason = 'once'\naccept = '900%'\n";
  box.write("s.toml", box.spec + entry);
  CHECK_HAS(box.host({"run", "s.toml", "--only-changed", "--out", "r.json"}).exits(0).out,
            "2 not timed");
  box.host({"baseline", "update", "s.toml", "--from", "r.json"}).exits(0);
  box.with(entry, "30us").exits(0);
  box.with(entry, "150us").exits(1);
}

TEST_CASE("a later run that did not have to time a case still wins over an earlier one") {
  const std::string entry = "[[override]]\ncases = 's/*'\nreason = 'once'\naccept = '900%'\n";
  for (const char* earlier : {"30us", "150us"}) {
    const StoredBox box;
    box.host({"run", "s.toml", "--set", std::string("other=") + earlier, "--out", "1.json"});
    box.write("s.toml", box.spec + entry);
    box.host({"run", "s.toml", "--only-changed", "--out", "2.json"}).exits(0);
    box.host({"baseline", "update", "s.toml", "--from", "1.json", "2.json"}).exits(0);
    box.with(entry, "150us").exits(1);
  }
}

TEST_CASE("an accept that answers a red job ends when that job's results are stored") {
  const StoredBox box;
  const std::string entry = "[[override]]\ncases = 's/*'\nreason = 'once'\naccept = '900%'\n";
  box.host({"run", "s.toml", "--out", "green.json"}).exits(0);
  box.host({"run", "s.toml", "--set", "other=120us", "--out", "red.json"}).exits(1);
  box.write("s.toml", box.spec + entry);
  box.host({"baseline", "update", "s.toml", "--from", "green.json", "--all"}).exits(0);
  box.with(entry, "120us").exits(0);
  box.host({"baseline", "update", "s.toml", "--from", "red.json"}).exits(0);
  box.with(entry, "120us").exits(0);
  box.with(entry, "600us").exits(1);
}

TEST_CASE(
    "stored results get only their device's accepts, as they are now, and keep their verdicts") {
  const StoredBox box;
  const auto accept = [](const std::string& figure, const std::string& reason) {
    return "[[override]]\ncases = 's/b'\nreason = '" + reason + "'\naccept = '" + figure + "'\n";
  };
  box.write("s.toml", box.spec + accept("500%", "first"));
  box.host({"run", "s.toml", "--set", "other=360us", "--out", "red.json"}).exits(1);
  const auto later = accept("1600%", "first") + "device = ['amd-*', 'host-*']\n" +
                     accept("900%", "gpu") + "device = 'nvidia-*'\n";
  box.write("s.toml", box.spec + later);
  CHECK_HAS(box.host({"baseline", "update", "s.toml", "--from", "red.json", "--only", "regressed"})
                .exits(0)
                .out,
            "1 replaced");
  box.with(later, "1080us").exits(1);
  box.with(later + accept("400%", "second"), "1080us").exits(0);
}

TEST_CASE("an override can change a gate, or turn a verdict into a warning") {
  const StoredBox box;
  const std::string entry = "[[override]]\ncases = '*/b'\nreason = 'noisy here'\n";
  const auto warned = box.with(entry + "mode = 'warn'\n", "150us").exits(0).out;
  CHECK_HAS(warned, "only a warning: noisy here");
  CHECK_HAS(warned, "a new override: noisy here");
  CHECK_HAS(box.with(entry + "gate.time = false\n", "150us").exits(0).out,
            "the gate on time was 50%, now off");
  box.with(entry + "gate.time_ns = { max = '1us' }\n", "30us").exits(1);
}

TEST_CASE("was carries a baseline over a rename, within a suite or out of it") {
  StoredBox box;
  box.spec = replace_all(box.spec, R"(name = "b")", "name = 'c'\nwas = 's/b'");
  CHECK_HAS(box.with("", "30us").exits(0).out, "passed: 2 same");
  box.with("", "150us").exits(1);
  CHECK_HAS(box.run({"baseline", "prune", "s.toml"}).exits(0).out, "no baseline was changed");
  CHECK_HAS(box.host({"baseline", "update", "s.toml"}).exits(0).out, "added (renamed)");

  box.write("t.toml", replace_all(box.spec, "s/b", "s/c"));
  box.host({"run", "t.toml", "--ci", "--filter", "t/c"}).exits(0);
  box.host({"baseline", "update", "t.toml", "--filter", "t/c"}).exits(0);
  CHECK_HAS(box.run({"baseline", "show", "t.toml"}).out, "t/c");
}

TEST_CASE("a baseline that the change edits is named") {
  const StoredBox box;
  box.git({"init", "-q"});
  box.git({"add", "."});
  box.git({"commit", "-qm", "first"});
  CHECK_FALSE(mentions(box.with("", "30us").out, "edited"));
  box.host({"baseline", "update", "s.toml", "--set", "other=150us"}).exits(0);
  CHECK_HAS(box.with("", "150us").exits(0).out,
            "edited by this change:\n  the baseline baselines/host-");
}

TEST_CASE("calibrate prints a gate that a spec accepts") {
  const HostBox box;
  const auto line =
      split(box.host({"calibrate", "s.toml", "--filter", "s/b"}).exits(0).out, '\n').end()[-2];
  CHECK_HAS(line, "gate.time = \"");
  box.write("s.toml", box.read("s.toml") + line);
  box.run({"list", "s.toml"}).exits(0);
}

}  // namespace gpubench::test
