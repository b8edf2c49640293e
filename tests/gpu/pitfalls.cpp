#include <algorithm>

#include "support/sandbox.hpp"
#include "util/environment.hpp"

// Ways in which other tools have gone wrong, which no other test here covers.

namespace gpubench::test {
namespace {

constexpr const char* pitfall_source = R"(#include <unistd.h>
__global__ void copy(float4* out, const float4* in) { out[blockIdx.x * 256 + threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x]; }
__global__ void sum(float* out, const float4* in) { if (in[blockIdx.x * 256 + threadIdx.x].x > 2) *out = 1; }
__global__ void consume(unsigned* state) { if (atomicAdd(state, 1) == 0) for (int i = 0; i < 100; ++i) atomicAdd(state + 1, 1); }
void persist(void* data, size_t bytes, cudaStream_t stream) {
  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, bytes);
  cudaStreamAttrValue window{};
  window.accessPolicyWindow = {data, bytes, 1, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window);
}
)";

Results run_pitfall(Sandbox& box, const std::string& benches) {
  box.write("k.cu", pitfall_source);
  box.write("s.toml", R"([defaults]
source = "k.cu"
rounds = 1
counters = []
buffers.in = { type = "f32", count = "2Mi" }
buffers.out = { type = "f32", count = "2Mi", role = "out" }
)" + benches);
  return box.results({"run", "s.toml"});
}

Strings uuids_by_nvidia_smi(const Strings& flags) {
  process::Command query{{"nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"}};
  append(query.argv, flags);
  return split(trim(process::run(query, 60 * second).output), '\n');
}

}  // namespace

TEST_CASE("a host delay between launches is not timed, and neither lazy loading nor a wait hangs") {
  Sandbox box;
  box.environment["CUDA_MODULE_LOADING"] = "LAZY";
  const auto results = run_pitfall(box, R"toml([[bench]]
name = "delay"
axes.micros = [0, 500]
chunk = 16
call = "for (int i = 0; i < 2; ++i) { copy<<<2048, 256, 0, stream>>>((float4*)out, (float4*)in); usleep(micros); }"
[[bench]]
name = "waits"
call = "copy<<<2048, 256, 0, stream>>>((float4*)out, (float4*)in); cudaStreamSynchronize(stream)"
)toml");
  CHECK(case_of(results, "micros=500").timing->time_ns ==
        doctest::Approx(case_of(results, "micros=0").timing->time_ns).epsilon(0.25));
  CHECK(case_of(results, "waits").timing->setup.method == Method::stream);
}

TEST_CASE("persisting lines do not outlast a cold cache, and a rate above the peak is flagged") {
  Sandbox box;
  const auto result = run_pitfall(box, R"toml([[bench]]
name = "b"
cache = "cold"
buffers.out.role = "scratch"
setup = "persist(in, 8 << 20, stream);"
call = "sum<<<2048, 256, 0, stream>>>(out, (float4*)in)"
counters = ["dram__bytes_read.sum"]
work.bytes = "8GiB"
)toml")
                          .cases.at(0);
  CHECK(result.metrics.at("dram__bytes_read.sum") > 0.9 * (8 << 20));
  CHECK_EQ(std::ranges::count_if(
               result.notes,
               [](const auto& note) { return mentions(note, "is above the memory's peak"); }),
           1);
}

TEST_CASE("the flush empties this GPU's cache, whatever its size") {
  Sandbox box;
  const auto results = run_pitfall(box, R"toml([[bench]]
name = "b"
axes.start = ["warm", "cold"]
cache = "{start}"
params.blocks = "device.l2_bytes / 4 / 4096"
buffers.in = { type = "f32", count = "blocks * 1024" }
buffers.out.role = "scratch"
call = "sum<<<blocks, 256, 0, stream>>>(out, (float4*)in)"
counters = ["dram__bytes_read.sum"]
)toml");
  const auto share_from_memory = [&](const char* id) {
    return case_of(results, id).metrics.at("dram__bytes_read.sum") /
           (static_cast<double>(results.device.l2_bytes) / 4);
  };
  CHECK(share_from_memory("start=warm") < 0.5);
  CHECK(share_from_memory("start=cold") > 0.95);
}

TEST_CASE("the GPU that is measured and watched is the first of CUDA_VISIBLE_DEVICES") {
  Sandbox box;
  // GPUs that are hidden may belong to other jobs.
  const auto allowed = env("CUDA_VISIBLE_DEVICES");
  auto uuids = uuids_by_nvidia_smi(allowed.empty() ? Strings{} : Strings{"--id=" + allowed});
  std::ranges::reverse(uuids);
  box.environment["CUDA_VISIBLE_DEVICES"] = join(uuids, ",");
  const auto results = run_pitfall(box,
                                   "[[bench]]\nname = 'b'\ncall = 'copy<<<2048, 256, 0, "
                                   "stream>>>((float4*)out, (float4*)in)'\n");
  CHECK_EQ(results.device.uuid, uuids.at(0));
  const auto& result = results.cases.at(0);
  CHECK(result.telemetry.value().sm_mhz ==
        doctest::Approx(result.timing.value().rounds_mhz.at(0)).epsilon(0.25));
}

TEST_CASE("the flush is not timed, and each counter pass starts from the same state") {
  Sandbox box;
  const auto results = run_pitfall(box, R"toml([[bench]]
name = "flushed"
cache = "cold"
buffers.out.role = "scratch"
call = "sum<<<1, 256, 0, stream>>>(out, (float4*)in)"
[[bench]]
name = "in_place"
restore = "operation"
buffers.out = { type = "u32", count = 2, role = "inout", fill = "zeros" }
call = "consume<<<1, 1, 0, stream>>>(out)"
counters = ["default", "smsp__sass_inst_executed_op_global.sum"]
)toml");
  const double flush_ns = second * 2 * static_cast<double>(results.device.l2_bytes) /
                          (results.device.peak_gib_s * gibibyte);
  CHECK(case_of(results, "flushed").timing->time_ns < flush_ns);
  const auto& counted = case_of(results, "in_place").metrics;
  CHECK(counted.at(replay_passes_metric) > 1);
  CHECK_EQ(counted.at("smsp__sass_inst_executed_op_global.sum"), 101);
}

TEST_CASE("counters need no blocker, so blocking launches do not hang them") {
  Sandbox box;
  box.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const auto results = run_pitfall(box, R"toml([[bench]]
name = "b"
call = "copy<<<2048, 256, 0, stream>>>((float4*)out, (float4*)in)"
counters = ["sm__ctas_launched.sum"]
)toml");
  CHECK_EQ(results.cases.at(0).metrics.at("sm__ctas_launched.sum"), 2048);
}

}  // namespace gpubench::test
