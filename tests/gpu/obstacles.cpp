#include <fmt/core.h>

#include "gpu/programs.hpp"

// What stands in a profiler's way, and what the user is told of it.

namespace gpubench::test {
namespace {

constexpr int hardware_busy = 26;
constexpr int insufficient_privileges = 35;

/// nvcc's flags for linking CUPTI, in either of the places where toolkits keep it.
Strings with_cupti(Strings flags) {
  const auto root = fs::canonical(find_toolkit_program("nvcc")).parent_path().parent_path();
  for (const auto& folder : {root, root / "extras/CUPTI"}) {
    append(flags, {"-I", folder / "include", "-L", folder / "lib64", "-Xlinker",
                   "-rpath=" + (folder / "lib64").string()});
  }
  append(flags, {"-Xlinker", "--no-as-needed,-lcupti"});
  return flags;
}

void refuse(Sandbox& box, const std::string& calls, int result) {
  box.environment["GPUBENCH_CUPTI"] =
      built_with_nvcc("librefusing.so", "tests/support/refusing_cupti.cpp",
                      with_cupti({"-shared", "-Xcompiler=-fPIC"}));
  box.environment["REFUSED_CALLS"] = calls;
  box.environment["REFUSED_WITH"] = std::to_string(result);
}

CaseResult profile_with(const Sandbox& box, const char* engine, const std::string& program) {
  return box
      .results({"profile", "--engine", engine, "--kernels", "gather", "--", program, "lines", "2"})
      .cases.at(0);
}

}  // namespace

TEST_CASE("an engine that cannot start steps down, and names the cause") {
  Sandbox box;
  refuse(box, "cuptiSassMetricsSetConfig", insufficient_privileges);
  const auto deep = profile_with(box, "deep", test_program());
  CHECK(deep.profile.value().engine == Engine::pc);
  CHECK_EQ(deep.profile->listings.size(), 1);
  CHECK_HAS(join(deep.notes, "\n"), "the sass engine could not run: the driver denies counters");
  CHECK_HAS(join(deep.notes, "\n"), "fell back from deep to pc");
  const auto sass = profile_with(box, "sass", test_program());
  CHECK(sass.profile.value().engine == Engine::trace);
  CHECK_EQ(sass.profile->summary.value().kernels.size(), 1);

  refuse(box, "cuptiPCSamplingEnable", hardware_busy);
  const auto notes = join(profile_with(box, "deep", test_program()).notes, "\n");
  CHECK_HAS(notes, "the pc engine could not run: another profiler holds");
  CHECK_HAS(notes, "fell back from deep to sass");
}

TEST_CASE("denied and busy counters have their own messages, and timing still runs") {
  Sandbox box;
  for (const auto& workload :
       {std::string("kernel = 'builtin:empty'"), fmt::format("command = ['{}']", test_program())}) {
    box.write("s.toml", "[[bench]]\nname = 'b'\nrounds = 1\ncounters = ['default']\n" + workload);
    for (const auto& [code, cause] :
         {std::pair(insufficient_privileges, "ERR_NVGPUCTRPERM"), {hardware_busy, "pause DCGM"}}) {
      refuse(box, "cuptiRangeProfilerEnable", code);
      const auto result = box.results({"run", "s.toml"}).cases.at(0);
      CHECK(result.timing.has_value());
      CHECK_HAS(result.counter_problems.at(0).message, cause);
    }
  }
}

TEST_CASE("code without line information gets instructions and a hint, and -G a warning") {
  const Sandbox box;
  const auto listing_of = [&](const char* flag) {
    const auto program =
        built_with_nvcc(std::string("program") + flag, "tests/gpu/program.cu", {flag});
    return profile_with(box, "deep", program).profile.value().listings.at(0);
  };
  const auto plain = listing_of("-O2");
  CHECK(plain.lines.size() > 8);
  CHECK_EQ(plain.notes.size(), 1);
  CHECK_HAS(join(plain.notes, "\n"), "build it with -lineinfo");
  CHECK_HAS(join(listing_of("-G").notes, "\n"), "this is a -G build");
}

TEST_CASE("a listing has the lines of a function that was compiled apart") {
  const auto listing = Sandbox()
                           .results({"profile", "--engine", "deep", "--", odd_program(), "callee"})
                           .cases.at(0)
                           .profile.value()
                           .listings.at(0);
  const auto& busiest = *std::ranges::max_element(
      listing.lines, {}, [](const SourceLine& line) { return sum_of(line.counts); });
  CHECK_HAS(busiest.text, "x = x * x + 0.1F");
  // Each of the 8,192 warps takes 1,000 steps.
  CHECK_GE(busiest.counts.at("executed"), 8'192'000);
  CHECK(listing.notes.empty());
}

TEST_CASE("another profiler in the process is named") {
  const Sandbox box;
  const auto program = built_with_nvcc("rival", "tests/gpu/rival.cu", with_cupti({}));
  const auto results = box.results({"profile", "--", program}, 3);
  const auto& reason = results.cases.at(0).reason;
  CHECK_HAS(reason, "another profiler is in the process (");
  // Only since CUDA 13 does CUPTI keep a name.
  CHECK_HAS(reason, std::stoi(results.device.toolkit) >= 13 ? "rival" : "such as");
}

}  // namespace gpubench::test
