// Adds a skip connection to a layer's output and applies a ReLU.

__device__ float4 relu(float4 v) {
  return make_float4(fmaxf(v.x, 0), fmaxf(v.y, 0), fmaxf(v.z, 0), fmaxf(v.w, 0));
}

__global__ void add_skip(float4* out, const float4* x, const float4* skip, int quads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  const float4 a = x[i], b = skip[i];
  const float4 sum = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
#if MISTAKE
  out[i] = sum;
}

__global__ void activate(float4* values, int quads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < quads) values[i] = relu(values[i]);  // at fault
#else
  out[i] = relu(sum);
#endif
}

cudaError_t residual_relu(float* out, const float* x, const float* skip, int n,
                          cudaStream_t stream) {
  auto* result = reinterpret_cast<float4*>(out);
  const int quads = n / 4, blocks = (quads + 255) / 256;
  add_skip<<<blocks, 256, 0, stream>>>(result, reinterpret_cast<const float4*>(x),
                                       reinterpret_cast<const float4*>(skip), quads);
#if MISTAKE
  activate<<<blocks, 256, 0, stream>>>(result, quads);
#else
#endif
  return cudaGetLastError();
}
