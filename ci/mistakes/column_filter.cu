// Filters the columns of an image, which comes with a border, with 33 taps.

constexpr int taps = 33;
constexpr int per_thread = 16;
constexpr int warps = 8;
constexpr int rows = warps * per_thread;

__constant__ float weights[taps];

__global__ void column_filter(float* __restrict__ out, const float* __restrict__ in, int width) {
#if MISTAKE
  volatile __shared__ float tile[rows + taps - 1][32];  // at fault
#else
  __shared__ float tile[rows + taps - 1][32];
#endif
  const int corner = blockIdx.y * rows * width + blockIdx.x * 32 + threadIdx.x;
#pragma unroll
  for (int y = 0; y < rows + taps - 1; y += warps)
    tile[y + threadIdx.y][threadIdx.x] = in[corner + (y + threadIdx.y) * width];
  __syncthreads();
#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    const int y = threadIdx.y * per_thread + j;
    float sum = 0;
#pragma unroll
    for (int k = 0; k < taps; ++k) sum += weights[k] * tile[y + k][threadIdx.x];  // at fault
    out[corner + y * width] = sum;
  }
}
