// Decodes 8-bit companded audio to floats through a table.

#if MISTAKE
__constant__ float levels[256];  // at fault
#else
__device__ float levels[256];
#endif

__global__ void decode_mu_law(float4* __restrict__ out, const uchar4* __restrict__ codes) {
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    const int i = blockIdx.x * 512 + k * 256 + threadIdx.x;
    const uchar4 c = codes[i];
#if MISTAKE
    out[i] = make_float4(levels[c.x], levels[c.y], levels[c.z], levels[c.w]);  // at fault
#else
    out[i] = make_float4(levels[c.x], levels[c.y], levels[c.z], levels[c.w]);
#endif
  }
}
