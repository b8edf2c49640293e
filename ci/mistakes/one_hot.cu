// Expands class labels to smoothed one-hot rows. A block takes as many rows as it has threads.

__global__ void one_hot(float* __restrict__ out, const int* __restrict__ labels, int classes,
                        float smoothing) {
  const float off = smoothing / classes;
  const float on = 1.0f - smoothing + off;
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int label = labels[row];
#if MISTAKE
  for (int c = 0; c < classes; ++c) out[row * classes + c] = c == label ? on : off;  // at fault
#else
  const int lane = threadIdx.x % 32;
  for (int r = 0; r < 32; ++r) {
    const int hot = __shfl_sync(~0U, label, r);
    for (int c = lane; c < classes; c += 32)
      out[(row - lane + r) * classes + c] = c == hot ? on : off;
  }
#endif
}
