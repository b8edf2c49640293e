#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

constexpr const char* launchers = R"(#include <unistd.h>
#include <cstdlib>
#include <string>
__global__ void spin() {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do { asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); } while (now - start < 50000);
}
__global__ void empty() {}
__device__ int word;
void launch(std::string how, cudaStream_t stream) {
  static cudaStream_t own = [] { cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); return s; }();
  static cudaEvent_t event = [] { cudaEvent_t e; cudaEventCreateWithFlags(&e, cudaEventDisableTiming); return e; }();
  if (how == "given") spin<<<1, 1, 0, stream>>>();
  if (how == "default") spin<<<1, 1>>>();
  if (how == "delayed") { usleep(200); spin<<<1, 1>>>(); }
  if (how == "own") spin<<<1, 1, 0, own>>>();
  if (how == "both") { empty<<<1, 1, 0, stream>>>(); spin<<<1, 1, 0, own>>>(); }
  if (how == "legacy") spin<<<1, 1, 0, cudaStreamLegacy>>>();
  if (how == "waits") { spin<<<1, 1>>>(); if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1); }
  if (how == "pageable") { int local = 1; cudaMemcpyToSymbolAsync(word, &local, 4, 0, cudaMemcpyHostToDevice, stream); }
  if (how == "invalid") spin<<<1, 2000>>>();
  if (how == "joined") {
    cudaEventRecord(event, stream); cudaStreamWaitEvent(own, event);
    spin<<<1, 1, 0, own>>>();
    cudaEventRecord(event, own); cudaStreamWaitEvent(stream, event);
  }
}
)";

}  // namespace

TEST_CASE("a call's work is timed wherever it goes, or the call is refused") {
  Sandbox box;
  box.write("k.cu", launchers);
  box.write("s.toml", R"-([defaults]
source = "k.cu"
call = "launch(how, stream)"
rounds = 1
counters = []
[[bench]]
name = "graph"
axes.how = ["given", "default", "delayed", "joined", "own", "both", "legacy", "waits", "pageable", "invalid", "nothing"]
[[bench]]
name = "traced"
method = "activity"
axes.how = ["own"]
)-");
  const auto results = box.results({"run", "s.toml"}, 3);
  for (const char* id : {"graph/how=given", "graph/how=default", "graph/how=delayed",
                         "graph/how=joined", "traced/how=own"}) {
    INFO(std::string(id), " ", case_of(results, id).reason);
    CHECK(case_of(results, id).timing.value().time_ns == doctest::Approx(50000).epsilon(0.1));
  }
  for (const char* id : {"graph/how=own", "graph/how=both"})
    CHECK_HAS(case_of(results, id).reason, "a stream of its own");
  for (const char* id : {"how=legacy", "how=waits"}) {
    CHECK(case_of(results, id).timing.value().setup.method == Method::stream);
    CHECK(case_of(results, id).timing.value().time_ns >= 50000);
    CHECK_HAS(case_of(results, id).notes.at(0), "cannot be captured");
  }
  CHECK(case_of(results, "how=pageable").timing.value().setup.method == Method::stream);
  CHECK_HAS(case_of(results, "how=pageable").notes.at(0), "not pinned");
  CHECK_HAS(case_of(results, "how=invalid").reason, "'call' left a CUDA error");
  CHECK_EQ(case_of(results, "how=nothing").reason, "the call enqueues no work on the GPU");

  box.environment["GPUBENCH_CUPTI"] = "/nonexistent/libcupti.so";
  const auto blind = box.results({"run", "s.toml", "--filter", "*both", "--filter", "*nothing"}, 3);
  CHECK(case_of(blind, "how=both").timing.value().time_ns >= 50000);
  CHECK_HAS(case_of(blind, "how=nothing").reason, "enqueues no work");
}

}  // namespace gpubench::test
