// Runs a layer of independent recurrent units forwards and backwards over a sequence.

template <bool backwards>
__global__ void recur(float* __restrict__ out, const float* __restrict__ in, int units, int steps) {
  const int unit = blockIdx.x * blockDim.x + threadIdx.x;
  float state = 0;
  for (int t = 0; t < steps; ++t) {
    const int i = (backwards ? steps - 1 - t : t) * units + unit;
    state = tanhf(0.9f * state + in[i]);
    out[i] = state;
  }
}

cudaError_t two_way_rnn(float* out, const float* in, int units, int steps, cudaStream_t stream,
                        cudaStream_t side, cudaEvent_t forked, cudaEvent_t joined) {
#if MISTAKE
  recur<false><<<units / 64, 64, 0, stream>>>(out, in, units, steps);
  cudaEventRecord(forked, stream);
#else
  cudaEventRecord(forked, stream);
  recur<false><<<units / 64, 64, 0, stream>>>(out, in, units, steps);
#endif
  cudaStreamWaitEvent(side, forked);
  recur<true><<<units / 64, 64, 0, side>>>(out + units * steps, in, units, steps);
  cudaEventRecord(joined, side);
  cudaStreamWaitEvent(stream, joined);
  return cudaGetLastError();
}
