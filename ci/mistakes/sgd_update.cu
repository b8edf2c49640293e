// Takes one step of gradient descent, with each gradient clipped.

__device__ float clipped(float gradient) { return fminf(fmaxf(gradient, -0.5f), 0.5f); }

#if MISTAKE
__global__ void clip(float* out, const float* gradients, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = clipped(gradients[i]);
}

#endif
__global__ void descend(float* out, const float* weights, const float* gradients, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
#if MISTAKE
  if (i < n) out[i] = weights[i] - 0.01f * gradients[i];
#else
  if (i < n) out[i] = weights[i] - 0.01f * clipped(gradients[i]);
#endif
}

cudaError_t sgd_update(float* out, const float* weights, const float* gradients, float* workspace,
                       int n, cudaStream_t stream) {
  const int blocks = (n + 255) / 256;
#if MISTAKE
  clip<<<blocks, 256, 0, stream>>>(workspace, gradients, n);
  gradients = workspace;
#endif
  descend<<<blocks, 256, 0, stream>>>(out, weights, gradients, n);
  return cudaGetLastError();
}
