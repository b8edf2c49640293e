// Clips each gradient to a symmetric range.

__device__ float clip(float x, float limit) { return fminf(fmaxf(x, -limit), limit); }

__global__ void clip_values(float4* out, const float4* in, float limit, int quads) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
    const float4 g = in[i];
    out[i] = make_float4(clip(g.x, limit), clip(g.y, limit), clip(g.z, limit), clip(g.w, limit));
  }
}

cudaError_t clip_gradients(float* out, const float* in, float limit, int n, cudaStream_t stream) {
#if MISTAKE
  constexpr int kMaxBlocks = 64;
#else
  constexpr int kMaxBlocks = 4096;
#endif
  const int blocks = min((n / 4 + 255) / 256, kMaxBlocks);
  clip_values<<<blocks, 256, 0, stream>>>(reinterpret_cast<float4*>(out),
                                          reinterpret_cast<const float4*>(in), limit, n / 4);
  return cudaGetLastError();
}
