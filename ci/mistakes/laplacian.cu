// Applies the five-point Laplacian to a square image, and repeats the pixels at its edges.

__global__ void laplacian(float* __restrict__ out, const float* __restrict__ image, int n) {
#if MISTAKE
  const int row = blockIdx.x * blockDim.x + threadIdx.x;  // at fault
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
#else
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
#endif
  if (row >= n || col >= n) return;
  const int i = row * n + col;
  const int up = row > 0 ? i - n : i, down = row < n - 1 ? i + n : i;
  const int left = col > 0 ? i - 1 : i, right = col < n - 1 ? i + 1 : i;
#if MISTAKE
  const float around = image[up] + image[down] + image[left] + image[right];  // at fault
  out[i] = around - 4.0f * image[i];                                          // at fault
#else
  const float around = image[up] + image[down] + image[left] + image[right];
  out[i] = around - 4.0f * image[i];
#endif
}
