// Maps each sensor reading through a calibration polynomial.

constexpr int terms = 48;
constexpr int per_thread = 16;

#if MISTAKE
__global__ void calibrate(float* out, const float* readings, const float* c) {  // at fault
#else
__global__ void calibrate(float* __restrict__ out, const float* __restrict__ readings,
                          const float* __restrict__ c) {
#endif
  const int first = blockIdx.x * blockDim.x * per_thread + threadIdx.x;
  float x[per_thread];
  for (int j = 0; j < per_thread; ++j) x[j] = readings[first + j * blockDim.x];
#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    float y = 0;
#pragma unroll
    for (int k = 0; k < terms; ++k) y = fmaf(y, x[j], c[k]);  // at fault
    out[first + j * blockDim.x] = y;
  }
}
