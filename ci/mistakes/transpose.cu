// Transposes a square matrix through tiles in shared memory.

__global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int n) {
#if MISTAKE
  __shared__ float tile[32][32];  // at fault
#else
  __shared__ float tile[32][33];
#endif
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
#pragma unroll
  for (int r = 0; r < 32; r += 4) tile[ty + r][tx] = in[(top + ty + r) * n + left + tx];
  __syncthreads();
#pragma unroll
  for (int r = 0; r < 32; r += 4) {
#if MISTAKE
    out[(left + ty + r) * n + top + tx] = tile[tx][ty + r];  // at fault
#else
    out[(left + ty + r) * n + top + tx] = tile[tx][ty + r];
#endif
  }
}
