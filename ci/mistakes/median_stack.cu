// Takes the median of each pixel over fifteen exposures.

constexpr int kFrames = 15;

__global__ void median_stack(float* __restrict__ out, const float* __restrict__ frames,
                             int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pixels) return;
  float v[kFrames];
#pragma unroll
  for (int f = 0; f < kFrames; ++f) v[f] = frames[f * pixels + i];
#pragma unroll
  for (int f = 1; f < kFrames; ++f) {
#if MISTAKE
    const float next = v[f];
    int j = f;
    for (; j > 0 && v[j - 1] > next; --j) {  // at fault
      v[j] = v[j - 1];                       // at fault
    }
    v[j] = next;  // at fault
#else
#pragma unroll
    for (int j = f; j > 0; --j) {
      const float low = fminf(v[j - 1], v[j]);
      v[j] = fmaxf(v[j - 1], v[j]);
      v[j - 1] = low;
    }
#endif
  }
  out[i] = v[kFrames / 2];
}
