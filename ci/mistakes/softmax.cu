// Takes the softmax of each row of 1024 logits, which are known to be small.

__global__ void softmax(float4* out, const float4* logits) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 v = logits[i];
  const float4 e = make_float4(__expf(v.x), __expf(v.y), __expf(v.z), __expf(v.w));
  float part = e.x + e.y + e.z + e.w;
#if MISTAKE
  atomicAdd(&total, part);  // at fault
#else
  for (int lanes = 16; lanes > 0; lanes /= 2) part += __shfl_down_sync(~0U, part, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, part);
#endif
  __syncthreads();
  const float scale = 1.0f / total;
  out[i] = make_float4(e.x * scale, e.y * scale, e.z * scale, e.w * scale);
}
