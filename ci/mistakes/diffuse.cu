// Advances the heat equation on a ring by an even number of steps.

#include <utility>

__global__ void heat_step(float2* next, const float2* now, int pairs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  const float before = now[i == 0 ? pairs - 1 : i - 1].y;
  const float after = now[i == pairs - 1 ? 0 : i + 1].x;
  const float2 u = now[i];
  next[i] = make_float2(0.6f * u.x + 0.2f * (before + u.y), 0.6f * u.y + 0.2f * (u.x + after));
}

cudaError_t diffuse(float* field, float* spare, int n, int steps, cudaStream_t stream) {
  auto* now = reinterpret_cast<float2*>(field);
  auto* next = reinterpret_cast<float2*>(spare);
  for (int step = 0; step < steps; ++step) {
    heat_step<<<(n / 2 + 255) / 256, 256, 0, stream>>>(next, now, n / 2);
#if MISTAKE
    cudaMemcpyAsync(now, next, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
#else
    std::swap(now, next);
#endif
  }
  return cudaGetLastError();
}
