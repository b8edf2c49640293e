// Estimates a probability density at each point, with a Gaussian kernel on each sample.

__global__ void density(float* out, const float* points, const float* samples, int count,
#if MISTAKE
                        double bandwidth) {  // at fault
#else
                        float bandwidth) {
#endif
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = points[i];
  const auto falloff = -0.5f / (bandwidth * bandwidth);
  float sum = 0;
  for (int j = 0; j < count; ++j) {
    const float d = x - samples[j];
    sum += exp(falloff * d * d);  // at fault
  }
  out[i] = 0.39894228f * sum / (count * bandwidth);
}
