// The sum of a vector, in two launches: each block sums a share, and one block sums the shares.

template <int threads>
__global__ void block_sums(float* sums, const float* in, int n) {
  __shared__ float warp_sums[threads / 32];
  float sum = 0;
  for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) sum += in[i];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < threads / 32; ++warp) sum += warp_sums[warp];
  sums[blockIdx.x] = sum;
}
