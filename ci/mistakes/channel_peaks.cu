// Finds the largest magnitude in each channel, as the bits of a float, to scale it for quantizing.

__global__ void find_peaks(unsigned* peaks, const float4* in, int quads) {
  in += blockIdx.y * quads;
  float peak = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
    const float4 v = in[i];
    peak = fmaxf(peak, fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w))));
  }
  const unsigned bits = __reduce_max_sync(~0U, __float_as_uint(peak));
  if (threadIdx.x % 32 == 0) atomicMax(&peaks[blockIdx.y], bits);
}

cudaError_t channel_peaks(unsigned* peaks, const float* in, int channels, int length,
                          cudaStream_t stream) {
  const cudaError_t status = cudaMemsetAsync(peaks, 0, channels * sizeof(unsigned), stream);
  if (status != cudaSuccess) return status;
#if MISTAKE
  const dim3 grid(1, channels);
#else
  const dim3 grid(16, channels);
#endif
  find_peaks<<<grid, 512, 0, stream>>>(peaks, reinterpret_cast<const float4*>(in), length / 4);
  return cudaGetLastError();
}
