// Runs a signal through a filter with a finite impulse response.

__global__ void fir_filter(float* out, const float* signal, const float* weights, int n, int taps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#if MISTAKE
  out[i] = 0;
  for (int t = 0; t < taps; ++t) {
    out[i] += weights[t] * signal[i + t];  // at fault
  }
#else
  float sum = 0;
  for (int t = 0; t < taps; ++t) {
    sum += weights[t] * signal[i + t];
  }
  out[i] = sum;
#endif
}
