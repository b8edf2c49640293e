// A softmax over each row of a matrix, with the launcher that an application would call.

#include <cuda_fp16.h>

namespace {

constexpr int warps_per_block = 4;

// A warp takes a row, and finds its maximum and sum in one pass.
__global__ void softmax_rows(__half* out, const __half* in, int rows, int columns) {
  const int row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;
  in += static_cast<size_t>(row) * columns;
  out += static_cast<size_t>(row) * columns;
  float most = -65504;
  float sum = 0;
  const auto add = [&](float other_most, float other_sum) {
    const float top = fmaxf(most, other_most);
    sum = sum * __expf(most - top) + other_sum * __expf(other_most - top);
    most = top;
  };
  for (int i = threadIdx.x; i < columns; i += 32) add(__half2float(in[i]), 1);
  for (int lanes = 16; lanes > 0; lanes /= 2)
    add(__shfl_xor_sync(~0U, most, lanes), __shfl_xor_sync(~0U, sum, lanes));
  for (int i = threadIdx.x; i < columns; i += 32)
    out[i] = __float2half(__expf(__half2float(in[i]) - most) / sum);
}

}  // namespace

cudaError_t softmax(__half* out, const __half* in, int rows, int columns, cudaStream_t stream) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  softmax_rows<<<blocks, dim3(32, warps_per_block), 0, stream>>>(out, in, rows, columns);
  return cudaGetLastError();
}

// A thread takes a row, in double precision.
__global__ void softmax_reference(__half* out, const __half* in, int columns) {
  const size_t first = static_cast<size_t>(blockIdx.x) * columns;
  double sum = 0;
  for (int i = 0; i < columns; ++i) sum += exp(double{__half2float(in[first + i])});
  for (int i = 0; i < columns; ++i)
    out[first + i] = __double2half(exp(double{__half2float(in[first + i])}) / sum);
}
