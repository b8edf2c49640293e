// Finds the shortest path between each pair of nodes by way of one hub: a min-plus product.

#if MISTAKE
__global__ void __launch_bounds__(256, 4)  // at fault
#else
__global__ void __launch_bounds__(256, 2)
#endif
    min_plus(float* out, const float* a, const float* b, int n, int hubs) {
  __shared__ float to_hub[16][128], from_hub[16][128];
  const int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  float best[8][8];
#pragma unroll
  for (int e = 0; e < 64; ++e) best[e / 8][e % 8] = 1e30f;
  for (int base = 0; base < hubs; base += 16) {
    for (int e = threadIdx.x; e < 16 * 128; e += 256) {
      to_hub[e / 128][e % 128] = a[(base + e / 128) * n + top + e % 128];
      from_hub[e / 128][e % 128] = b[(base + e / 128) * n + left + e % 128];
    }
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < 16; ++k) {
#pragma unroll
      for (int r = 0; r < 8; ++r) {
#pragma unroll
        for (int c = 0; c < 8; ++c) {
          const float length = to_hub[k][r * 16 + ty] + from_hub[k][c * 16 + tx];
#if MISTAKE
          best[r][c] = fminf(best[r][c], length);  // at fault
#else
          best[r][c] = fminf(best[r][c], length);
#endif
        }
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int e = 0; e < 64; ++e) {
    out[(top + e / 8 * 16 + ty) * n + left + e % 8 * 16 + tx] = best[e / 8][e % 8];
  }
}
