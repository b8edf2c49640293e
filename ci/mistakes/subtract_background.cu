// Takes the absolute difference between each frame of a video and its background.

__global__ void difference(float4* out, const float4* video, const float4* background, int quads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  const int at = blockIdx.y * quads + i;
  const float4 v = video[at], b = background[i];
  out[at] = make_float4(fabsf(v.x - b.x), fabsf(v.y - b.y), fabsf(v.z - b.z), fabsf(v.w - b.w));
}

cudaError_t subtract_background(float* out, const float* video, const float* background, int frames,
                                int pixels, cudaStream_t stream) {
  auto* to = reinterpret_cast<float4*>(out);
  auto* from = reinterpret_cast<const float4*>(video);
  auto* still = reinterpret_cast<const float4*>(background);
  const int quads = pixels / 4, blocks = (quads + 255) / 256;
#if MISTAKE
  for (int f = 0; f < frames; ++f) {
    difference<<<blocks, 256, 0, stream>>>(to + f * quads, from + f * quads, still, quads);
  }
#else
  difference<<<dim3(blocks, frames), 256, 0, stream>>>(to, from, still, quads);
#endif
  return cudaGetLastError();
}
