// Computes the dot product of two long vectors.

__global__ void accumulate_dot(float* total, const float4* a, const float4* b, int quads) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
    const float4 p = a[i], q = b[i];
    sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
  }
#if MISTAKE
  atomicAdd(total, sum);  // at fault
#else
  __shared__ float warp_sums[8];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < 8; ++w) sum += warp_sums[w];
    atomicAdd(total, sum);
  }
#endif
}

cudaError_t dot_product(float* total, const float* a, const float* b, int n, cudaStream_t stream) {
  cudaMemsetAsync(total, 0, sizeof(float), stream);
  accumulate_dot<<<2048, 256, 0, stream>>>(total, reinterpret_cast<const float4*>(a),
                                           reinterpret_cast<const float4*>(b), n / 4);
  return cudaGetLastError();
}
