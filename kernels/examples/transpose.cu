// Three ways to transpose an n x n matrix, for any n. Each block moves one 32 x 32 tile.

constexpr int tile = 32;

// The writes of a warp are a row apart, so each touches a sector of its own.
__global__ void transpose_naive(float* out, const float* in, int n) {
  const int column = blockIdx.x * tile + threadIdx.x;
  for (int row = blockIdx.y * tile + threadIdx.y; row < min(n, (blockIdx.y + 1) * tile);
       row += blockDim.y) {
    if (column < n) out[column * n + row] = in[row * n + column];
  }
}

// Turning the tile in shared memory lets both reads and writes coalesce.
template <int padding>
__device__ void transpose_through_shared(float* out, const float* in, int n) {
  __shared__ float staged[tile][tile + padding];
  const int left = blockIdx.x * tile;
  const int top = blockIdx.y * tile;
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < tile; y += blockDim.y) {
    if (top + y < n && left + x < n) staged[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < tile; y += blockDim.y) {
    if (left + y < n && top + x < n) out[(left + y) * n + top + x] = staged[x][y];
  }
}

// A column of the tile lies in one bank, so reading it takes 32 turns.
__global__ void transpose_tiled(float* out, const float* in, int n) {
  transpose_through_shared<0>(out, in, n);
}

// One more column spreads it over all banks.
__global__ void transpose_padded(float* out, const float* in, int n) {
  transpose_through_shared<1>(out, in, n);
}

// One thread for each element: slow and plainly right.
__global__ void transpose_reference(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * n) out[i] = in[i % n * n + i / n];
}
