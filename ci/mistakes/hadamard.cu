// Rotates each column of a matrix of 32 rows by rounds of sign flips and Hadamard transforms.

constexpr int size = 32;

#if MISTAKE
__device__ __noinline__ void butterflies(float* v, int span) {  // at fault
#else
__device__ __forceinline__ void butterflies(float* v, int span) {
#endif
#pragma unroll
  for (int pair = 0; pair < size / 2; ++pair) {
    const int low = 2 * pair - (pair & (span - 1));
    const float a = v[low];         // at fault
    const float b = v[low + span];  // at fault
    v[low] = a + b;                 // at fault
    v[low + span] = a - b;          // at fault
  }
}

__global__ void hadamard(float* out, const float* in, const unsigned* signs, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float v[size];
  for (int k = 0; k < size; ++k) v[k] = in[k * columns + column];
  for (int round = 0; round < 4; ++round) {
    for (int k = 0; k < size; ++k) v[k] = signs[round] >> k & 1 ? -v[k] : v[k];
#pragma unroll
    for (int stage = 0; stage < 5; ++stage) butterflies(v, 1 << stage);  // at fault
  }
  for (int k = 0; k < size; ++k) out[k * columns + column] = v[k];
}
