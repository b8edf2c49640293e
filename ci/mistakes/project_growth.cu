// Projects each population forward under two models: logistic growth, and one with a threshold.

__global__ void project_growth(float* out, const float* start, int n, int steps, float rate) {
#if MISTAKE
  const int model = threadIdx.x % 2, slot = threadIdx.x / 2;  // at fault
#else
  const int model = threadIdx.x / 128, slot = threadIdx.x % 128;
#endif
  const int i = blockIdx.x * 128 + slot;
  float p = start[i];
#if MISTAKE
  if (model == 0) {
    for (int s = 0; s < steps; ++s) p += rate * p * (1.0f - p);  // at fault
  } else {
    for (int s = 0; s < steps; ++s) p += rate * p * (1.0f - p) * (p - 0.3f);  // at fault
  }
#else
  if (model == 0) {
    for (int s = 0; s < steps; ++s) p += rate * p * (1.0f - p);
  } else {
    for (int s = 0; s < steps; ++s) p += rate * p * (1.0f - p) * (p - 0.3f);
  }
#endif
  out[model * n + i] = p;
}
