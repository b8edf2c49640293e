// Scales each row of 4096 values so that their magnitudes sum to one.

__global__ void row_norms(float4* out, const float4* in) {
  __shared__ float parts[1024];
  __shared__ float norm;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 v = in[i];
  float part = fabsf(v.x) + fabsf(v.y) + fabsf(v.z) + fabsf(v.w);
#if MISTAKE
  parts[threadIdx.x] = part;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int t = 1; t < blockDim.x; ++t) part += parts[t];  // at fault
    norm = part;
  }
  __syncthreads();  // at fault
#else
  for (int lanes = 16; lanes > 0; lanes /= 2) part += __shfl_down_sync(~0U, part, lanes);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = part;
  __syncthreads();
  if (threadIdx.x < 32) {
    part = parts[threadIdx.x];
    for (int lanes = 16; lanes > 0; lanes /= 2) part += __shfl_down_sync(~0U, part, lanes);
    if (threadIdx.x == 0) norm = part;
  }
  __syncthreads();
#endif
  const float scale = 1.0f / norm;
  out[i] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
}
