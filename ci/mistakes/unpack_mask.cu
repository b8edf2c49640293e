// Expands a packed dropout mask to one factor for each element.

#include <cstdint>

__global__ void expand_bits(float4* __restrict__ out, const uint8_t* __restrict__ bits, float s) {
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int i = blockIdx.x * 1024 + k * 256 + threadIdx.x;
    const int four = bits[i / 2] >> (i % 2 * 4);
    out[i] = make_float4(four & 1 ? s : 0, four & 2 ? s : 0, four & 4 ? s : 0, four & 8 ? s : 0);
  }
}

cudaError_t unpack_mask(float* out, const uint8_t* bits, float scale, int n, cudaStream_t stream) {
#if MISTAKE
  cudaMemsetAsync(out, 0, n * sizeof(float), stream);
#else
#endif
  expand_bits<<<n / 4096, 256, 0, stream>>>(reinterpret_cast<float4*>(out), bits, scale);
  return cudaGetLastError();
}
