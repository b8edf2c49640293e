// Multiplies each head's n x depth queries by its depth x n keys. A warp takes a 16 x 16 tile.

#include <mma.h>
using namespace nvcuda::wmma;

__global__ void attention_scores(float* out, const half* q, const half* k, int n, int depth) {
  const int top = blockIdx.z * n + blockIdx.y * 16;
  const int left = (blockIdx.x * blockDim.y + threadIdx.y) * 16;
  q += top * depth;
  k += blockIdx.z * depth * n + left;
  out += top * n + left;
#if MISTAKE
  if (depth % 64 == 0) {  // at fault
#else
  if (depth % 16 == 0) {
#endif
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0.0f);
    for (int d = 0; d < depth; d += 16) {
      load_matrix_sync(a, q + d, depth);
      load_matrix_sync(b, k + d * n, n);
      mma_sync(sums, a, b, sums);
    }
    store_matrix_sync(out, sums, n, mem_row_major);
    return;
  }
  for (int y = threadIdx.x / 16, x = threadIdx.x % 16; y < 16; y += 2) {
    float sum = 0;
    for (int d = 0; d < depth; ++d)
      sum += float(q[y * depth + d]) * float(k[d * n + x]);  // at fault
    out[y * n + x] = sum;
  }
}
