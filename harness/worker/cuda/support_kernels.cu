#include <algorithm>

#include "kernels/builtin/global_timer.cuh"
#include "worker/cuda/support_kernels.hpp"

namespace gpubench::worker::cuda {

constexpr unsigned block_threads = 256;
constexpr std::size_t max_blocks = 4096;

__device__ unsigned sm_id() {
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

__device__ void write_stamp(volatile Stamp& stamp) {
  const std::uint64_t cycles = clock64();
  const auto ns = global_timer_ns();
  stamp.cycles = cycles;
  stamp.ns = ns;
}

__device__ unsigned blocker_sm;

__global__ void stamp(volatile BlockerFlags* flags) {
  if (sm_id() == blocker_sm) write_stamp(flags->stop);
}

__global__ void canary(volatile BlockerFlags* flags, std::uint64_t watch_ns) {
  const auto start = global_timer_ns();
  const auto first_cycle = clock64();
  std::uint64_t longest = 0;
  auto last = start;
  while (last - start < watch_ns) {
    const auto now = global_timer_ns();
    longest = max(longest, now - last);
    last = now;
  }
  flags->canary_mhz =
      1000 * static_cast<float>(clock64() - first_cycle) / static_cast<float>(last - start);
  flags->longest_gap_ns = longest;
}

__global__ void blocker(volatile BlockerFlags* flags, std::uint64_t deadline_ns) {
  const auto start = global_timer_ns();
  while (flags->open == 0) {
    if (global_timer_ns() - start > deadline_ns) {
      flags->expired = 1;
      return;
    }
  }
  blocker_sm = sm_id();
  write_stamp(flags->start);
}

__global__ void fill(void* data, std::size_t count, Pattern pattern) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    write_element(data, i, pattern);
}

__global__ void digest(const void* data, std::size_t bytes, unsigned long long* sum) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  unsigned long long own = 0;
  for (std::size_t word = blockIdx.x * blockDim.x + threadIdx.x; 8 * word < bytes; word += stride)
    own += digest_term(data, bytes, word);
  for (int lanes = 16; lanes > 0; lanes /= 2) own += __shfl_down_sync(~0U, own, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, own);
}

static unsigned blocks_for(std::size_t items) {
  return static_cast<unsigned>(std::min(items / block_threads + 1, max_blocks));
}

cudaError_t enqueue_digest(const void* data, std::size_t bytes, std::uint64_t* sum,
                           cudaStream_t stream) {
  digest<<<blocks_for(bytes / 8), block_threads, 0, stream>>>(
      data, bytes, reinterpret_cast<unsigned long long*>(sum));
  return cudaGetLastError();
}

cudaError_t enqueue_stamp(volatile BlockerFlags* flags, int sm_count, cudaStream_t stream) {
  stamp<<<sm_count, 1, 0, stream>>>(flags);
  return cudaGetLastError();
}

cudaError_t enqueue_canary(volatile BlockerFlags* flags, std::uint64_t watch_ns,
                           cudaStream_t stream) {
  canary<<<1, 1, 0, stream>>>(flags, watch_ns);
  return cudaGetLastError();
}

cudaError_t enqueue_blocker(volatile BlockerFlags* flags, std::uint64_t deadline_ns,
                            cudaStream_t stream) {
  blocker<<<1, 1, 0, stream>>>(flags, deadline_ns);
  return cudaGetLastError();
}

cudaError_t enqueue_fill(void* data, std::size_t count, const Pattern& pattern,
                         cudaStream_t stream) {
  fill<<<blocks_for(count), block_threads, 0, stream>>>(data, count, pattern);
  return cudaGetLastError();
}

}  // namespace gpubench::worker::cuda
