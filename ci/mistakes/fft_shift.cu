// Rotates each complex spectrum so that its zero frequency is in the middle; out may be in.

__global__ void fft_shift(float2* out, const float2* in, int bins) {
#if MISTAKE
  __shared__ float2 row[6144];  // at fault
#else
  __shared__ float2 row[512];
#endif
  const int base = blockIdx.x * bins, half = bins / 2;
  for (int b = threadIdx.x; b < bins; b += blockDim.x) {
#if MISTAKE
    row[b] = in[base + b];  // at fault
#else
    row[b] = in[base + b];
#endif
  }
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += blockDim.x) {
    out[base + b] = row[b < half ? b + half : b - half];
  }
}
