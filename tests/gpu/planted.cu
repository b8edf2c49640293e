// Each kernel is sound with a parameter of 0 or false, and has one planted fault otherwise.

#include <cuda_bf16.h>

template <bool strided>
__global__ void gather(float* out, const float* in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[strided ? (i * 8 + i / (n / 8)) % n : i];  // the strided load
}

template <bool unpadded>
__global__ void transpose(float* out, const float* in, unsigned side) {
  __shared__ float tile[32][unpadded ? 32 : 33];
  const unsigned x = threadIdx.x % 32, first = threadIdx.x / 32;
  const unsigned left = blockIdx.x % (side / 32) * 32, top = blockIdx.x / (side / 32) * 32;
  for (unsigned y = first; y < 32; y += 8) tile[y][x] = in[(top + y) * side + left + x];
  __syncthreads();
  for (unsigned y = first; y < 32; y += 8) {
    const float value = tile[x][y];  // the bank conflict
    out[(left + y) * side + top + x] = value;
  }
}

template <bool squeezed>
__global__ void __launch_bounds__(256, squeezed ? 8 : 1)
    mix(float* out, const float* in, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float v[48];
#pragma unroll
  for (int k = 0; k < 48; ++k) v[k] = in[i] + k;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int k = 0; k < 48; ++k) v[k] = v[k] * 0.5f + v[(k + 7) % 48];
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 48; ++k) sum += v[k];
  out[i] = sum;
}

template <bool by_lane>
__global__ void branch(float* out, const float* in, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i];
  if ((by_lane ? i : i / 32) % 2 == 0) {
    for (int step = 0; step < steps; ++step) v = v * 0.5f + 1;
  } else {
    for (int step = 0; step < steps; ++step) v = fmaxf(v, -v) * 0.75f;
  }
  out[i] = v;
}

__global__ void polynomial(float* out, const float* in, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) v = (v * 0.5f + 1) * 0.5f + 2;
  out[i] = v;
}

enum Fault { none, doubles, roots, barriers, atomics, naps };

template <int fault>
__global__ void damp(float* out, const float* in, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i];
  for (int step = 0; step < steps; ++step) {
    v = fault == doubles ? v * 0.3 + 1.1 : v * 0.3f + 1.1f;
    if (fault == roots) v = __expf(-v);
    if (fault == barriers && step % 4 == 0) __threadfence();
  }
  if (fault == naps) __nanosleep(20000);
  if (fault == atomics && i % 32 == 0) atomicAdd(out, v);
  out[i] = v;
}

__global__ void sweep(float* out, const float* in, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i];
}
