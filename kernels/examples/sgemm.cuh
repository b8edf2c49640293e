#pragma once

// C = A B, row-major, with m and n multiples of 16 * reach and k a multiple of 16. A block of
// 16 x 16 threads computes a square of C, and each thread reach x reach elements of it.
template <int reach>
__global__ void __launch_bounds__(256)
    sgemm(float* c, const float* a, const float* b, int n, int k) {
  constexpr int side = 16 * reach;
  __shared__ float a_tile[side][16];
  __shared__ float b_tile[16][side];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int top = blockIdx.y * side;
  const int left = blockIdx.x * side;
  float sums[reach][reach] = {};
  for (int start = 0; start < k; start += 16) {
    for (int i = 0; i < reach; ++i) {
      a_tile[16 * i + y][x] = a[(top + 16 * i + y) * k + start + x];
      b_tile[y][16 * i + x] = b[(start + y) * n + left + 16 * i + x];
    }
    __syncthreads();
    for (int step = 0; step < 16; ++step) {
      for (int i = 0; i < reach; ++i) {
        for (int j = 0; j < reach; ++j)
          sums[i][j] += a_tile[16 * i + y][step] * b_tile[step][16 * j + x];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < reach; ++i) {
    for (int j = 0; j < reach; ++j) c[(top + 16 * i + y) * n + left + 16 * j + x] = sums[i][j];
  }
}
