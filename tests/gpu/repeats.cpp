#include <set>

#include "gpu/programs.hpp"

namespace gpubench::test {
namespace {

Results run_repeats(const std::string& benches, int code) {
  const Sandbox box;
  box.write("s.toml", "[defaults]\nsource = '" + project_file("tests/gpu/repeats.cu").string() +
                          "'\nrounds = 1\ncounters = []\ngrid = 1\nblock = 1\nbuffers.out = { type "
                          "= 'i32', count = 1, role = 'out' }\n" +
                          benches);
  return box.results({"run", "s.toml"}, code);
}

void check_time(const Results& results, const std::string& id, const std::string& note) {
  const auto& result = case_of(results, id);
  INFO(id, " ", result.reason);
  // Where the host launches, its delays can only add.
  CHECK(result.timing.value().time_ns >= 100'000);
  CHECK_HAS(join(result.notes, "\n"), note);
}

}  // namespace

TEST_CASE("repeats do the work of the first operation, or the case fails with the remedy") {
  const auto results = run_repeats(R"-([[bench]]
name = "inout"
kernel = "take_tickets"
args = ["out", "next"]
buffers.next = { type = "i32", count = 1, role = "inout", fill = "zeros" }
[[bench]]
name = "scratch"
kernel = "take_tickets"
args = ["out", "next"]
buffers.next = { type = "i32", count = 1, role = "scratch" }
[[bench]]
name = "variable"
kernel = "take_own_tickets"
args = ["out"]
[[bench]]
name = "allocated"
setup = "int* next; cudaMalloc(&next, 4); cudaMemset(next, 0, 4);"
call = "take_tickets<<<1, 1>>>(out, next)"
[[bench]]
name = "frozen"
axes.writes = [true, false]
call = "launch_numbered(out, writes)"
)-",
                                   3);
  check_time(results, "inout", "the work changes as its data is reused");
  check_time(results, "writes=true", "a graph freezes an argument");
  check_time(results, "writes=false", "a wrong result when it is replayed");
  for (const char* id : {"scratch", "variable", "allocated"})
    CHECK_HAS(case_of(results, id).reason, "it changes state that is not restored");
}

TEST_CASE("work that a graph of a few calls does not show gives no pass") {
  const Sandbox box;
  box.write("s.toml", "[[bench]]\nname = 'b'\nsource = '" +
                          project_file("tests/gpu/repeats.cu").string() + R"-('
axes.way = [1, 2, 3]
params.hides = 0
call = "launch_hiding(out, hides * way)"
buffers.out = { type = "i32", count = 1, role = "out" }
chunk = 8
rounds = 3
counters = []
gate.time = "50%"
)-");
  box.run({"baseline", "update", "s.toml"}).exits(0);
  const auto results = box.results({"run", "s.toml", "--ci", "--set", "hides=1"}, 4);
  REQUIRE_EQ(results.cases.size(), 3);
  for (const auto& result : results.cases) {
    INFO(result.id, " ", result.reason);
    CHECK(result.verdict.value().result == Outcome::undecided);
    CHECK_HAS(result.verdict.value().reason, "went from");
  }
}

TEST_CASE("child kernels are timed in full, by any method that the spec names") {
  const auto results = run_repeats(R"-([[bench]]
name = "call"
flags = "-rdc=true"
axes.how = ["graph", "activity"]
method = "{how}"
call = "parent<<<1, 1>>>(out)"
[[bench]]
name = "name"
flags = "-rdc=true"
kernel = "parent"
args = ["out"]
)-",
                                   0);
  for (const char* id : {"how=graph", "how=activity", "name"})
    check_time(results, id, "launches child kernels");
}

TEST_CASE("overlap gets a note, and a command with child kernels is refused") {
  const auto program = built_with_nvcc("repeats", "tests/gpu/repeats.cu", {"-rdc=true"});
  const auto results = run_repeats(
      "[[bench]]\nname = 'call'\ncall = 'launch_early(out)'\n"
      "[[bench]]\nname = 'all'\ncommand = '" +
          program + "'\n[[bench]]\nname = 'early'\nkernels = 'early|slow'\ncommand = '" + program +
          "'\n",
      3);
  CHECK(case_of(results, "call").timing.value().setup.method == Method::graph);
  CHECK_HAS(join(case_of(results, "call").notes, ""), "operations overlap");
  CHECK_HAS(case_of(results, "all").reason, "the kernel parent launches child kernels");
  CHECK_EQ(case_of(results, "early").timing.value().launches, 10);
  CHECK_HAS(join(case_of(results, "early").notes, ""), "kernels overlap");
}

TEST_CASE("cases that leave the device as it was share a process") {
  const Sandbox box;
  box.write("s.toml", R"-([[bench]]
name = "honest"
source = ')-" + project_file("tests/gpu/repeats.cu").string() +
                          R"-('
axes.n = [1, 2, 3]
rounds = 1
counters = []
buffers.out = { type = "i32", count = 1, role = "out" }
setup = """
#include <unistd.h>
#include <fstream>
std::ofstream("pids", std::ios::app) << ::getpid() << std::endl;
"""
call = "slow<<<1, 1>>>(out)"
)-");
  box.results({"run", "s.toml"});
  const auto pids = split(trim(box.read("pids")), '\n');
  // One traces them, and one times them.
  CHECK_EQ(std::set(pids.begin(), pids.end()).size(), 2);
}

TEST_CASE("no case finds what another set on the device, and a CUDA error is named") {
  const auto results = run_repeats(R"-([[bench]]
name = "sets"
axes.what = [0, 1, 2, 3, 4]
setup = """
size_t reserved = 0, granularity = 0;
cudaFuncCache config;
cudaStreamAttrValue value{};
cudaDeviceGetLimit(&reserved, cudaLimitPersistingL2CacheSize);
cudaDeviceGetLimit(&granularity, cudaLimitMaxL2FetchGranularity);
cudaDeviceGetCacheConfig(&config);
cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
const bool fresh = reserved < 20 << 20 && granularity != 32 && config == cudaFuncCachePreferNone && value.accessPolicyWindow.num_bytes == 0;
value.accessPolicyWindow = {out, 4, 1, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
if (what == 0) cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 24 << 20);
if (what == 1) cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32);
if (what == 2) cudaDeviceSetCacheConfig(cudaFuncCachePreferShared);
if (what == 3) cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
"""
call = "slow<<<1, 1>>>(out); fresh"
returns = true
[[bench]]
name = "error"
call = "cudaErrorInvalidValue"
returns = 0
)-",
                                   3);
  for (const auto& result : results.cases)
    CHECK_EQ(result.reason, result.id == "s/error"
                                ? "'call' returned cudaErrorInvalidValue, not cudaSuccess"
                                : "");
}

TEST_CASE("a launcher that changes its ways is timed in full, or refused") {
  const auto results = run_repeats(
      "[[bench]]\nname = 'uneven'\ncall = 'launch_uneven(out)'\nchunk = [8]\n[[bench]]\nname = "
      "'single'\ncall = 'launch_uneven(out)'\nmethod = 'stream'\nchunk = 1\n"
      "[[bench]]\nname = 'tuned'\ncall = 'launch_tuned(out)'\n",
      3);
  check_time(results, "chunk=8", "");
  CHECK_HAS(case_of(results, "single").reason, "misses some of it");
  CHECK_HAS(case_of(results, "tuned").reason, "a stream of its own");
}

}  // namespace gpubench::test
