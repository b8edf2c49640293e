// Finds the lowest, the highest and the mean reading of each sensor.

__global__ void sensor_summary(float* __restrict__ out, const float* __restrict__ readings,
                               int sensors, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= sensors) return;
  float low = 1e30f, high = -1e30f, sum = 0;
#if MISTAKE
  for (int t = 0; t < steps; ++t) low = fminf(low, readings[t * sensors + i]);    // at fault
  for (int t = 0; t < steps; ++t) high = fmaxf(high, readings[t * sensors + i]);  // at fault
  for (int t = 0; t < steps; ++t) sum += readings[t * sensors + i];               // at fault
#else
  for (int t = 0; t < steps; ++t) {
    const float x = readings[t * sensors + i];
    low = fminf(low, x);
    high = fmaxf(high, x);
    sum += x;
  }
#endif
  out[i] = low;
  out[sensors + i] = high;
  out[2 * sensors + i] = sum / steps;
}
