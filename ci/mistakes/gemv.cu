// Multiplies a matrix by a vector, with one warp for each row.

__global__ void gemv(float* __restrict__ y, const float* __restrict__ a,
                     const float* __restrict__ x, int cols) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const int share = cols / 32;
  float sum = 0;
  for (int k = 0; k < share; ++k) {
#if MISTAKE
    const int col = lane * share + k;     // at fault
    sum += a[row * cols + col] * x[col];  // at fault
#else
    const int col = k * 32 + lane;
    sum += a[row * cols + col] * x[col];
#endif
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (lane == 0) y[row] = sum;
}
