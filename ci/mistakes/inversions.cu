// Counts, for each value, the earlier values that are greater. A warp takes one value at a time.

__global__ void inversions(int* out, const float* values, int n) {
  const int lane = threadIdx.x % 32;
  const int per_block = n / gridDim.x;
  for (int k = threadIdx.x / 32; k < per_block; k += blockDim.x / 32) {
#if MISTAKE
    const int i = blockIdx.x * per_block + k;  // at fault
#else
    const int i = k * gridDim.x + blockIdx.x;
#endif
    const float mine = values[i];
    int greater = 0;
    for (int j = lane; j < i; j += 32) greater += values[j] > mine;  // at fault
    greater = __reduce_add_sync(~0U, greater);
    if (lane == 0) out[i] = greater;
  }
}
