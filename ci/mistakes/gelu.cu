// Applies the tanh form of GELU to half-precision activations, eight for each thread.

#include <cuda_fp16.h>

__global__ void gelu(__half* out, const __half* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 packed = reinterpret_cast<const uint4*>(in)[i];
  __half* values = reinterpret_cast<__half*>(&packed);
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    const float x = __half2float(values[k]);
#if MISTAKE
    const float y = 0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)));  // at fault
#else
    const float y = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
#endif
    values[k] = __float2half(y);
  }
  reinterpret_cast<uint4*>(out)[i] = packed;
}
