// Finds the dynamic-time-warping distance from a query to each of n series of up to 32 steps.

constexpr int threads = 128;
constexpr int longest = 32;

__global__ void time_warp(float* out, const float* series, const float* query, int n, int length) {
  __shared__ float costs[threads * longest];
#if MISTAKE
  float* mine = costs + threadIdx.x * longest;  // at fault
  constexpr int step = 1;
#else
  float* mine = costs + threadIdx.x;
  constexpr int step = threads;
#endif
  const int i = blockIdx.x * threads + threadIdx.x;
  for (int q = 0; q < length; ++q) mine[q * step] = INFINITY;
  float left = INFINITY;
  for (int t = 0; t < length; ++t) {
    const float value = series[t * n + i];
    float diagonal = t == 0 ? 0.0f : INFINITY;
    left = INFINITY;
    for (int q = 0; q < length; ++q) {
      const float above = mine[q * step];  // at fault
      left = fabsf(value - query[q]) + fminf(left, fminf(above, diagonal));
      mine[q * step] = left;  // at fault
      diagonal = above;
    }
  }
  out[i] = left;
}
