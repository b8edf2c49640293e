#include <nlohmann/json.hpp>

#include "store/results_file.hpp"
#include "support/host_spec.hpp"

// What users rely on. Later releases add to these lists and files, and take nothing away.

namespace gpubench::test {

TEST_CASE(
    "the files of format version 1 open with every field, and are written with the same values") {
  for (const std::string name : {"baseline", "sound", "planted", "stalls", "lines", "coalesced",
                                 "strided", "judged", "compared", "softmax"}) {
    const auto text = read_bytes(project_file("tests/recorded/" + name + ".json"));
    const auto results = store::parse_results(text, name);
    const auto written = nlohmann::json::parse(store::to_json(results));
    INFO(name);
    CHECK_EQ(nlohmann::json::diff(nlohmann::json::parse(text), written).dump(), "[]");
    // A field that is only carried along, as an unknown one is, would be written too.
    CHECK_EQ(store::to_json(results), store::to_json(results, store::Unknown::dropped));
  }
}

TEST_CASE("the spec of format version 1 runs against its baseline") {
  const HostBox box;
  const std::string spec = project_file("tests/recorded/spec.toml");
  auto baseline = store::read_results(project_file("tests/recorded/baseline.json"));
  baseline.device = box.results({"run", "s.toml", "--device", "host"}).device;
  box.write("b/" + baseline.device.key + "/kept.json", store::to_json(baseline));
  const auto run =
      box.results({"run", spec, "--device", "host", "--baselines", "b", "--threshold", "1000%"});
  CHECK_EQ(run.cases.size(), 4);
  for (const char* id : {"shape=short", "shape=long", "call"})
    CHECK_FALSE(case_of(run, id).verdict->baseline_rounds_ns.empty());
}

TEST_CASE("every command keeps its flags") {
  const std::string measuring =
      "filter set shard device skip-without-gpu counters no-counters baselines threshold ci no-ci "
      "allow out report isolate ";
  const std::pair<std::string, std::string> commands[] = {
      {"run", measuring + "against case"},
      {"baseline update", measuring + "from all only"},
      {"baseline list", "baselines report"},
      {"baseline show", "baselines report filter"},
      {"baseline prune", "baselines report"},
      {"calibrate", "filter set device skip-without-gpu ci no-ci report"},
      {"bisect",
       "filter set good bad device skip-without-gpu counters no-counters threshold ci no-ci "
       "report"},
      {"compare", "old new filter threshold ci no-ci allow out report"},
      {"report", "ci no-ci allow out report"},
      {"history", "filter threshold report"},
      {"check",
       "filter set shard arch device counters no-counters baselines ci no-ci allow report"},
      {"list", "filter set shard baselines report"},
      {"init", "arch include"},
      {"exec", "filter set device skip-without-gpu ci no-ci"},
      {"profile",
       "filter set engine kernels range launch-skip top replay device skip-without-gpu counters "
       "no-counters out report"},
      {"monitor", "interval count duration out skip-without-gpu report"},
      {"metrics", "chip sets device report"},
      {"doctor", "device report"},
  };
  const HostBox box;
  for (const auto& [command, flags] : commands) {
    const auto help = box.run(split(command + " --help", ' ')).exits(0).out;
    for (const auto& flag : split(flags, ' ')) CHECK_HAS(help, "--" + flag + " ");
  }
}

TEST_CASE("every exit code keeps its meaning, and a regression fails as often as it is run") {
  const HostBox box;
  box.host({"run", "s.toml", "--ci"}).exits(4);
  box.host({"baseline", "update", "s.toml"}).exits(0);
  for (int push = 0; push < 2; ++push) box.host({"run", "s.toml", "--set", "other=300us"}).exits(1);
  box.host({"run", "absent.toml"}).exits(2);
  box.run({"run", "s.toml", "--ci"}).exits(3);
  box.run({"run", "s.toml", "--skip-without-gpu"}).exits(77);
}

}  // namespace gpubench::test
