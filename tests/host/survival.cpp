#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "store/results_file.hpp"
#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

/// Enough cases that writing their baseline takes a good part of an update.
constexpr const char* quick_spec =
    "[[bench]]\nname = 'b'\nkernel = 'builtin:empty'\nchunk = 1\nsamples = 3\nwarmup = "
    "'0s'\nrounds = 1\n"
    "gate.time = false\nparams.generation = 0\naxes = { i = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], j = "
    "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9] }\n";

Strings update(const Strings& flags) {
  Strings arguments{"baseline", "update", "s.toml", "--device", "host", "--all"};
  append(arguments, flags);
  return arguments;
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry);
  }
  return files;
}

}  // namespace

TEST_CASE("killed at any of 200 moments, an update leaves the old baseline or the new one, whole") {
  const HostBox box;
  box.write("s.toml", quick_spec);
  const double start = now_ns();
  box.run(update({})).exits(0);
  std::uniform_real_distribution moment(0.0, 1.2 * (now_ns() - start));
  std::mt19937 random(1);
  const auto baseline = files_below(box.path("baselines")).at(0);

  for (int kill = 1; kill <= 200; ++kill) {
    process::Child program(box.command(update({"--set", fmt::format("generation={}", kill)})));
    if (!program.wait(now_ns() + moment(random))) {
      const auto worker = parse_double(split(
          read_if_present(fmt::format("/proc/{0}/task/{0}/children", program.pid())), ' ')[0]);
      // A worker leads its own group, which is all that is hit should it have ended by now.
      ::kill(kill % 4 == 0 && worker ? -static_cast<int>(*worker) : program.pid(), SIGKILL);
    }
    const auto exit = program.wait(now_ns() + 100 * second).value();
    const auto cases = store::read_results(baseline).cases;
    REQUIRE_EQ(cases.size(), 100);
    std::ptrdiff_t fresh = 0;
    for (const auto& result : cases)
      fresh += result.params.at("generation") == std::to_string(kill) ? 1 : 0;
    // The case whose worker was killed is refused, and keeps its old entry.
    CHECK(contains(exit.code == 3 ? std::vector{0, 99}
                   : exit.ok()    ? std::vector{100}
                                  : std::vector{0, 100},
                   fresh));
  }
  box.run(update({})).exits(0);
  CHECK_EQ(files_below(box.path("baselines")).size(), 1);
}

TEST_CASE("updates at once lose no case") {
  const HostBox box;
  box.write("s.toml", quick_spec);
  std::vector<std::unique_ptr<process::Child>> updates;
  for (int i = 0; i < 10; ++i)
    updates.push_back(std::make_unique<process::Child>(
        box.command(update({"--filter", fmt::format("*i={}*", i)}))));
  for (auto& each : updates) CHECK(each->wait(now_ns() + 300 * second).value().ok());
  CHECK_EQ(store::read_results(files_below(box.path("baselines")).at(0)).cases.size(), 100);
}

TEST_CASE("an interrupt keeps the finished cases, and leaves no work tree or temporary file") {
  for (const int signal : {SIGINT, SIGTERM}) {
    HostBox box;
    box.write("s.toml",
              "[defaults]\nkernel = 'builtin:empty'\n[[bench]]\nname = 'done'\nrounds = "
              "1\n[[bench]]\nname = 'endless'\nrounds = 1000\n");
    box.git({"init", "--quiet"});
    box.git({"add", "s.toml"});
    box.git({"commit", "--quiet", "-m", "A spec"});
    fs::create_directory(box.environment["TMPDIR"] = box.path(".cache"));
    process::Child program(box.command(
        {"run", "s.toml", "--device", "host", "--against", "HEAD", "--out", "out/r.json"}));
    while (!mentions(program.output(), ": 1 case"))
      REQUIRE_FALSE(program.wait(now_ns() + 10 * millisecond).has_value());
    CHECK(fs::is_directory(box.path("out")));
    ::kill(program.pid(), signal);
    CHECK_EQ(program.wait(now_ns() + 100 * second).value().signal, signal);
    const auto results = box.results({"report", "out/r.json"}, 3);
    CHECK(case_of(results, "done").timing.has_value());
    CHECK_EQ(case_of(results, "endless").reason, "the run was interrupted");
    CHECK(files_below(box.path(".cache")).empty());
  }
}

TEST_CASE("a full disk is a clear error that loses no other report, and a closed pipe is quiet") {
  const HostBox box;
  CHECK_HAS(box.host({"run", "s.toml", "--out", "/dev/full", "--report", "csv=r.csv"}).exits(2).err,
            "cannot write /dev/full: No space left on device");
  CHECK_HAS(box.read("r.csv"), "s/a");
  const auto early =
      box.host({"baseline", "update", "s.toml", "--baselines", "/proc/baselines"}).exits(2).err;
  CHECK_HAS(early, "cannot write");
  CHECK_FALSE(mentions(early, "round 1"));
  auto piped = box.command({"run", "s.toml", "--device", "host"});
  piped.argv.insert(
      piped.argv.begin(),
      {"bash", "-c", R"(exec 3> >(:); wait $!; "$@" >&3; echo "ended with $?")", "-"});
  CHECK_EQ(split(trim(process::run(piped, 100 * second).output), '\n').back(),
           fmt::format("ended with {}", 128 + SIGPIPE));
}

TEST_CASE("no value from the environment reaches a results file") {
  HostBox box;
  box.environment["SECRET"] = "hunter2hunter2";
  box.write("s.toml", R"toml([defaults]
rounds = 1
params.token = "{env.SECRET}"
[[bench]]
name = "uses"
call = "if (token[0] == 0) throw 1"
[[bench]]
name = "prints"
setup = "#include <cstdio>\n#include <cstdlib>"
call = "std::fputs(std::getenv(\"SECRET\"), stderr); std::abort()"
[[bench]]
name = "does not build"
call = "{env.SECRET}"
)toml");
  box.host({"run", "s.toml", "--out", "r.json"}).exits(3);
  CHECK_FALSE(mentions(box.read("r.json"), "hunter2"));
  CHECK_HAS(box.read("r.json"), "{env.SECRET}");
}

TEST_CASE(
    "killed in the middle of its write, an update leaves the old baseline, and the next tidies "
    "up") {
  const HostBox box;
  box.write("s.toml", quick_spec);
  box.run(update({})).exits(0);
  const auto baseline = files_below(box.path("baselines")).at(0);
  const auto before = read_bytes(baseline);
  for (const int kib : {1, 20, 60}) {
    // The system kills a process that writes past this size.
    box.in_shell(fmt::format(R"(ulimit -c 0 -f {}; exec "$@")", kib),
                 update({"--set", "generation=1"}))
        .exits(128 + SIGXFSZ);
    const auto files = files_below(box.path("baselines"));
    REQUIRE_EQ(files.size(), 2);
    CHECK_EQ(fs::file_size(files[files[0] == baseline ? 1 : 0]), 1024 * kib);
    CHECK(read_bytes(baseline) == before);
  }
  box.run(update({})).exits(0);
  CHECK_EQ(files_below(box.path("baselines")).size(), 1);
}

}  // namespace gpubench::test
