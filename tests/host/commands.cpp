#include "support/host_spec.hpp"

namespace gpubench::test {

TEST_CASE("every command has help with an example, and there is a version") {
  const HostBox box;
  for (const char* command :
       {"run",           "compare",        "list",     "calibrate",       "check",
        "init",          "exec",           "baseline", "baseline update", "baseline list",
        "baseline show", "baseline prune", "metrics",  "doctor",          "profile",
        "monitor",       "report",         "history",  "bisect",          "generate"}) {
    const auto help = box.run(split(std::string(command) + " --help", ' ')).exits(0).out;
    CHECK_HAS(help, std::string("Usage: gpubench ") + command);
    CHECK_HAS(help, std::string("Example:\n  gpubench ") + command);
  }
  CHECK_HAS(box.run({"--version"}).exits(0).out, "gpubench 0.");
}

TEST_CASE("bad usage is exit 2, with the cause") {
  const HostBox box;
  const std::pair<const char*, const char*> cases[] = {
      {"baseline", "Usage"},
      {"rnu s.toml", "did you mean 'run'?"},
      {"run", "SPEC is required"},
      {"run absent.toml", "cannot read absent.toml"},
      {"run s.toml --filtr x", "did you mean '--filter'?"},
      {"run s.toml --filter x", "matches no case"},
      {"run s.toml --set ns", "NAME=VALUE"},
      {"run s.toml --set ns=-1", "must be from 0"},
      {"run s.toml --threshold 2", "takes a percentage"},
      {"run s.toml --allow nwe", "did you mean 'new'?"},
      {"run s.toml --device gpu", "--device takes"},
      {"run s.toml --report jsn", "did you mean 'json'?"},
      {"run s.toml --counters defualt", "did you mean 'default'?"},
      {"run s.toml --out s.toml", "would be overwritten"},
      {"run s.toml --out s.toml/below.json", "cannot write"},
      {"run s.toml --out a --report csv=a", "two reports would go to a"},
      {"monitor --interval 0", "--interval:"},
      {"run s.toml --ci --no-ci", "excludes"},
      {"compare s.toml s.toml", "not valid JSON"},
  };
  for (const auto& [line, message] : cases)
    CHECK_HAS(box.run(split(line, ' ')).exits(2).err, message);
}

TEST_CASE("with no GPU, auto takes the host device and says so, but never in CI") {
  HostBox box;
  CHECK(box.run({"run", "s.toml"})
            .exits(0)
            .out.starts_with("No GPU, so this measures the host device"));
  CHECK_HAS(box.run({"run", "s.toml", "--ci"}).exits(3).err, "no GPU");
  box.run({"run", "s.toml", "--device", "0"}).exits(3);
  box.run({"run", "s.toml", "--skip-without-gpu"}).exits(77);
  box.host({"run", "s.toml", "--skip-without-gpu"}).exits(0);
  box.environment["CI"] = "true";
  box.run({"run", "s.toml"}).exits(3);
  box.run({"run", "s.toml", "--no-ci"}).exits(0);
  box.environment["CI"] = "false";
  box.run({"run", "s.toml"}).exits(0);
}

TEST_CASE("host results are never shown as GPU figures, and GPU-only cases are skipped") {
  const HostBox box;
  box.write("s.toml", R"([[bench]]
name = "b"
kernel = ["builtin:memset", "builtin:memcpy", "builtin:saxpy", "builtin:empty", "builtin:fma"]
params = { bytes = 4096, n = 1024, iterations = 1 }
metrics = { per_us = "1000 / time_ns" }
rounds = 2
)");
  const auto results = box.results({"run", "s.toml", "--device", "host"});
  CHECK(results.device.kind == DeviceKind::host);
  CHECK(results.device.key.starts_with("host-"));
  const auto& saxpy = case_of(results, "kernel=builtin:saxpy");
  CHECK_EQ(saxpy.timing->rounds_ns.size(), 2);
  CHECK_EQ(saxpy.metrics.size(), 3);
  CHECK(saxpy.metrics.at("host_gflop_s") == doctest::Approx(2048 / saxpy.timing->time_ns));
  CHECK(saxpy.metrics.at("host_gib_s") ==
        doctest::Approx(12288 / saxpy.timing->time_ns * 1e9 / (1 << 30)));
  CHECK(saxpy.metrics.at("per_us") == doctest::Approx(1000 / saxpy.timing->time_ns));
  CHECK_EQ(case_of(results, "kernel=builtin:fma").reason, "builtin:fma needs a GPU");
  box.host({"run", "s.toml", "--ci", "--allow", "new"}).exits(4);
  box.host({"run", "s.toml", "--ci", "--allow", "new,skipped"}).exits(0);
}

TEST_CASE("list takes folders, and every shipped spec loads") {
  const HostBox box;
  CHECK_EQ(box.run({"list", "--filter", "*b", "."}).exits(0).out, "s/b\n");
  CHECK_HAS(box.run({"list", project_file("specs")}).exits(0).out, "memset/fill/bytes=64Mi\n");
}

TEST_CASE("bin and lib work wherever they are moved") {
  const HostBox box;
  fs::create_directories(box.path("a \"b\"/bin"));
  fs::copy(program(), box.path("a \"b\"/bin"));
  auto command = box.command({"run", "s.toml", "--device", "host"});
  command.argv[0] = box.path("a \"b\"/bin/gpubench");
  CHECK_HAS(process::run(command, 100 * second).output, "must stay side by side");
  fs::copy(program().parent_path() / "../lib", box.path("a \"b\"/lib"),
           fs::copy_options::recursive);
  CHECK(process::run(command, 100 * second).ok());
}

}  // namespace gpubench::test
