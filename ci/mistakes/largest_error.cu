// Finds the largest absolute difference of two arrays, as the bits of a float.

__global__ void compare(unsigned* worst, const float2* a, const float2* b, int pairs) {
  unsigned mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pairs; i += gridDim.x * blockDim.x) {
    const float2 p = a[i];
    const float2 q = b[i];
    mine = max(mine, __float_as_uint(fmaxf(fabsf(p.x - q.x), fabsf(p.y - q.y))));
#if MISTAKE
    atomicMax(worst, mine);  // at fault
  }
#else
  }
  mine = __reduce_max_sync(~0U, mine);
  if (threadIdx.x % 32 == 0) atomicMax(worst, mine);
#endif
}

cudaError_t largest_error(unsigned* worst, const float* a, const float* b, int n,
                          cudaStream_t stream) {
  const cudaError_t status = cudaMemsetAsync(worst, 0, sizeof(unsigned), stream);
  if (status != cudaSuccess) return status;
  compare<<<1024, 256, 0, stream>>>(worst, reinterpret_cast<const float2*>(a),
                                    reinterpret_cast<const float2*>(b), n / 2);
  return cudaGetLastError();
}
