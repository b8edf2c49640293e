#include <cuda_fp16.h>
#include <mma.h>

#include "kernels/builtin/cuda.hpp"
#include "kernels/builtin/global_timer.cuh"
#include "kernels/builtin/shape.hpp"

namespace gpubench::builtin {

// The compute kernels store their result only if it is this, which it never is. That keeps the
// arithmetic alive with no memory traffic.
constexpr float never = -12345.0F;

__global__ void empty() {}

__global__ void spin(std::uint64_t ns) {
  for (const auto start = global_timer_ns(); global_timer_ns() - start < ns;) {
  }
}

__global__ void saxpy(float* y, const float* x, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] += saxpy_scale * x[i];
}

__global__ void fma(float* sink, int iterations, float scale, float offset) {
  constexpr int chains = 8;  // Independent, so that the pipeline stays full.
  float x[chains];
  for (int c = 0; c < chains; ++c) x[c] = static_cast<float>(threadIdx.x + c);
  for (int i = 0; i < iterations; ++i) {
#pragma unroll
    for (int k = 0; k < fmas_per_iteration; ++k) x[k % chains] = fmaf(x[k % chains], scale, offset);
  }
  float sum = 0;
  for (const float value : x) sum += value;
  if (sum == never) *sink = sum;
}

__global__ void mma(float* sink, int iterations, float value) {
#if __CUDA_ARCH__ >= 700
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, mma_tile, mma_tile, mma_tile, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, mma_tile, mma_tile, mma_tile, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, mma_tile, mma_tile, mma_tile, float> c[mmas_per_iteration];
  // No two elements are alike, or the compiler would merge the products that they give.
  for (int e = 0; e < a.num_elements; ++e) a.x[e] = __float2half(value * static_cast<float>(e + 1));
  for (int e = 0; e < b.num_elements; ++e) b.x[e] = __float2half(value / static_cast<float>(e + 1));
  for (int k = 0; k < mmas_per_iteration; ++k) wmma::fill_fragment(c[k], static_cast<float>(k));
  for (int i = 0; i < iterations; ++i) {
#pragma unroll
    for (auto& sum : c) wmma::mma_sync(sum, a, b, sum);
  }
  float total = 0;
  for (const auto& sum : c) {
    for (int e = 0; e < sum.num_elements; ++e) total += sum.x[e];
  }
  if (total == never) *sink = total;
#else
  // No tensor cores: the case fails, and does not report the time of an empty kernel.
  if (sink != nullptr || iterations > 0 || value > 0) __trap();
#endif
}

cudaError_t enqueue_on_gpu(const Builtin& builtin, const std::vector<void*>& buffers, int sm_count,
                           cudaStream_t stream) {
  const auto size = static_cast<std::size_t>(builtin.size);
  const auto iterations = static_cast<int>(builtin.size);
  const auto floats = [&](int index) { return static_cast<float*>(buffers[index]); };
  const int full_grid = sm_count * blocks_per_sm;
  switch (builtin.kind) {
    case BuiltinKind::memset:
      return cudaMemsetAsync(buffers[0], memset_byte, size, stream);
    case BuiltinKind::memcpy:
      return cudaMemcpyAsync(buffers[0], buffers[1], size, cudaMemcpyDefault, stream);
    case BuiltinKind::saxpy: {
      const auto blocks = static_cast<unsigned>((size + block_threads - 1) / block_threads);
      saxpy<<<blocks, block_threads, 0, stream>>>(floats(0), floats(1), size);
      break;
    }
    case BuiltinKind::spin:
      spin<<<1, 1, 0, stream>>>(size);
      break;
    case BuiltinKind::empty:
      empty<<<1, 1, 0, stream>>>();
      break;
    case BuiltinKind::fma:
      fma<<<full_grid, block_threads, 0, stream>>>(floats(0), iterations, 0.999F, 0.001F);
      break;
    case BuiltinKind::mma:
      mma<<<full_grid, block_threads, 0, stream>>>(floats(0), iterations, 0.01F);
      break;
  }
  return cudaGetLastError();
}

}  // namespace gpubench::builtin
