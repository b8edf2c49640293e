// Sorts each segment of a vector in place, by odd-even transposition. It stops as soon as a segment
// is in order, so its time on its own output says nothing about its time on real data.

__global__ void sort_segments(unsigned* keys) {
  extern __shared__ unsigned segment[];
  const int length = 2 * blockDim.x;
  keys += blockIdx.x * length;
  for (int i = threadIdx.x; i < length; i += blockDim.x) segment[i] = keys[i];
  for (bool swapped = true; __syncthreads_or(swapped);) {
    swapped = false;
    for (int phase = 0; phase < 2; ++phase) {
      const int i = 2 * threadIdx.x + phase;
      if (i + 1 < length && segment[i] > segment[i + 1]) {
        const unsigned larger = segment[i];
        segment[i] = segment[i + 1];
        segment[i + 1] = larger;
        swapped = true;
      }
      __syncthreads();
    }
  }
  for (int i = threadIdx.x; i < length; i += blockDim.x) keys[i] = segment[i];
}
