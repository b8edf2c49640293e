// Computes the parity stripe of two data stripes.

#include <cstdint>

__global__ void xor_parity(uint8_t* parity, const uint8_t* a, const uint8_t* b, int bytes) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  const int stride = gridDim.x * blockDim.x;
#if MISTAKE
  for (int i = first; i < bytes; i += stride) {
    parity[i] = a[i] ^ b[i];  // at fault
  }
#else
  for (int i = first; i < bytes / 16; i += stride) {
    const uint4 p = reinterpret_cast<const uint4*>(a)[i];
    const uint4 q = reinterpret_cast<const uint4*>(b)[i];
    reinterpret_cast<uint4*>(parity)[i] = make_uint4(p.x ^ q.x, p.y ^ q.y, p.z ^ q.z, p.w ^ q.w);
  }
  for (int i = bytes / 16 * 16 + first; i < bytes; i += stride) {
    parity[i] = a[i] ^ b[i];
  }
#endif
}
