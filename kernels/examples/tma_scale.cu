// Scales an n x n matrix, loading its tiles through a tensor map (Hopper and later).

#include <cuda.h>
#include <cudaTypedefs.h>

#include <cuda/ptx>
#include <stdexcept>

constexpr unsigned tile = 32;

CUtensorMap map_tiles(float* matrix, unsigned n) {
  void* encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  const cuuint64_t sides[] = {n, n};
  const cuuint64_t row_bytes[] = {n * sizeof(float)};
  const cuuint32_t box[] = {tile, tile};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  if (encode == nullptr ||
      reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
          &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, sides, row_bytes, box, steps,
          CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
          CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("the tensor map cannot be made");
  }
  return map;
}

__global__ void tma_scale(float* out, const __grid_constant__ CUtensorMap in, int n, float factor) {
  namespace ptx = cuda::ptx;
  __shared__ alignas(128) float staged[tile][tile];
  __shared__ std::uint64_t arrived;
  const int corner[] = {static_cast<int>(blockIdx.x * tile), static_cast<int>(blockIdx.y * tile)};
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    ptx::mbarrier_init(&arrived, 1);
    ptx::fence_proxy_async(ptx::space_shared);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived,
                                   sizeof staged);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, staged, &in, corner, &arrived);
  }
  __syncthreads();
  // A tile that never comes must fail the launch, and not hang the GPU.
  for (const auto start = clock64(); !ptx::mbarrier_try_wait_parity(&arrived, 0);) {
    if (clock64() - start > 4'000'000'000) __trap();
  }
  for (unsigned y = threadIdx.y; y < tile; y += blockDim.y) {
    out[(corner[1] + y) * n + corner[0] + threadIdx.x] = factor * staged[y][threadIdx.x];
  }
}

__global__ void plain_scale(float* out, const float* in, float factor) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = factor * in[i];
}
