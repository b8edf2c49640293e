#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

constexpr const char* kernel_defaults = R"([defaults]
source = "k.cu"
grid = 4
block = 64
rounds = 1
counters = []
args = ["out", "in"]
buffers.in = { type = "f32", count = 256 }
buffers.out = { type = "f32", count = 256, role = "out" }
)";

}  // namespace

TEST_CASE("wrong kernels fail for the right reason, and the cases beside them keep their results") {
  const Sandbox box;
  box.write(
      "k.cu",
      R"(#define KERNEL(name, body) __global__ void name(float* out, float* in) { int i = blockIdx.x * blockDim.x + threadIdx.x; body }
__device__ int threads_run;
__device__ unsigned long long now() { unsigned long long t; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t)); return t; }
KERNEL(good, out[i] = 2 * in[i];)
KERNEL(nothing, (void)i;)
KERNEL(late, out[i] = atomicAdd(&threads_run, 1) < 10 * 256 ? 2 * in[i] : 0;)
KERNEL(past, out[i] = 2 * in[i]; if (i == 0) out[256] = 0;)
KERNEL(input, out[i] = 2 * in[i]; if (i == 5) in[i] = 0;)
KERNEL(illegal, out[i + (1LL << 40)] = 1;)
KERNEL(spins, for (auto start = now(); now() - start < 20000000000ULL;) {} out[i] = 2 * in[i];)
KERNEL(also_good, out[i] = in[i] + in[i];)
)");
  box.write("s.toml", kernel_defaults + std::string(R"([[bench]]
name = "b"
kernel = ["good", "nothing", "late", "past", "input", "illegal", "spins", "also_good"]
timeout = "2s"
verify.kernel = "good"
)"));
  const auto results = box.results({"run", "s.toml"}, 3);
  const std::pair<const char*, const char*> expected[] = {
      {"good", "ok: "},
      {"also_good", "ok: "},
      {"nothing", "wrong_output: the output 'out' was not written"},
      {"late", "wrong_output: right before timing, but wrong after it"},
      {"past",
       "wrong_output: the operation wrote out of bounds, past the end of 'out', which has 256 "
       "elements: out[256] is 0"},
      {"input", "wrong_output: the operation changed the read-only input 'in': in[5] is 0"},
      {"illegal", "failed: running the work: an illegal memory access"},
      {"spins", "timed_out: not done after 2.000 s"},
  };
  for (const auto& [kernel, reason] : expected) {
    const auto& result = case_of(results, std::string("kernel=") + kernel);
    CHECK_HAS(name_of(result.status) + ": " + result.reason, reason);
  }
}

TEST_CASE(
    "arguments, symbols, large shared memory, cooperative and cluster launches arrive as written") {
  const Sandbox box;
  box.write("k.cu", R"(#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
namespace cg = cooperative_groups;
namespace ns { static __constant__ float weights[4]; }
static __global__ void types(float4* out, __half a, __nv_bfloat16 b, unsigned long long c, signed char d, const __nv_fp8_e4m3* e) {
  *out = {float(a) + float(b), float(c >> 60), d + ns::weights[3], float(*e)};
}
__global__ void shared(float* out, const float* in) { extern __shared__ float s[]; s[15000] = 1; __syncthreads(); *out = s[15000]; }
__global__ void together(float* out, const float* in) { cg::this_grid().sync(); *out = cg::this_grid().is_valid(); }
__global__ void clustered(float* out, const float* in) {
#if __CUDA_ARCH__ >= 900
  *out = cg::this_cluster().num_blocks();
#endif
}
)");
  box.write("s.toml", kernel_defaults + std::string(R"-([[bench]]
name = "types"
kernel = "types"
args = ["out", 0.5, -2, "2^64 - 1", -100, "e"]
buffers.w = { type = "f32", count = 4, fill = "iota", symbol = "ns::weights" }
buffers.e = { type = "f8e4m3", count = 1, fill = 1.75, memory = "pinned" }
verify.check = "out[0] == -1.5f && out[1] == 15 && out[2] == -97 && out[3] == 1.75f"
[[bench]]
name = "shared"
kernel = "shared"
shared_bytes = "60KiB"
[[bench]]
name = "together"
kernel = "together"
cooperative = true
verify.check = "out[0] == 1"
[[bench]]
name = "clustered"
requires = "device.cc >= 90"
kernel = "clustered"
cluster = 2
verify.check = "out[0] == 2"
)-"));
  CHECK_FALSE(mentions(box.run({"run", "s.toml"}).exits(0).out, "stream method"));
  box.run({"exec", "s.toml"}).exits(0);
}

TEST_CASE("a cold cache holds for every launch and for every counter pass") {
  const Sandbox box;
  box.write("k.cu",
            "__global__ void read(float* out, const float4* in) { if (in[blockIdx.x * 256 + "
            "threadIdx.x].x > 2) *out = 1; }");
  box.write("s.toml", R"([[bench]]
name = "b"
source = "k.cu"
kernel = "read"
grid = 512
block = 256
args = ["out", "in"]
axes = { state = ["warm", "cold"], how = ["graph", "activity"] }
cache = "{state}"
method = "{how}"
rounds = 1
counters = ["dram__bytes.sum"]
buffers = { in = { type = "f32", count = "512Ki" }, out = { type = "f32", count = 1, role = "scratch" } }
)");
  const auto results = box.results({"run", "s.toml"});
  for (const std::string how : {"graph", "activity"}) {
    const auto& warm = case_of(results, "how=" + how + "/state=warm");
    const auto& cold = case_of(results, "how=" + how + "/state=cold");
    CHECK_EQ(name_of(cold.timing->setup.method), how);
    CHECK(cold.timing->rounds_mhz.at(0) ==
          doctest::Approx(cold.telemetry.value().sm_mhz).epsilon(0.25));
    CHECK(cold.timing->time_ns > warm.timing->time_ns);
    CHECK(warm.metrics.at("dram__bytes.sum") < 1 << 18);
    CHECK(cold.metrics.at("dram__bytes.sum") >= 1 << 21);
  }
}

}  // namespace gpubench::test
