// Counts the steps that each pixel of a square view takes to escape the Mandelbrot set.

__global__ void mandelbrot(int* out, int n, int limit) {
#if MISTAKE
  const int column = threadIdx.x * gridDim.x + blockIdx.x;  // at fault
#else
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
#endif
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = -2.0f + 2.6f * column / n;
  const float imaginary = -1.3f + 2.6f * row / n;
  float x = 0;
  float y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y < 4.0f) {  // at fault
    const float next = x * x - y * y + real;       // at fault
    y = 2.0f * x * y + imaginary;                  // at fault
    x = next;
    ++steps;
  }
  out[row * n + column] = steps;
}
