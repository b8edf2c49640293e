// Looks up the 1024-wide embedding of each token in a table that the host and the device both keep.

struct Table {
  const float* host;
  const float* device;
};

__global__ void look_up(float4* out, const int* tokens, const float4* rows) {
  const int token = tokens[blockIdx.x];
  const float4 v = rows[token * blockDim.x + threadIdx.x];  // at fault
  out[blockIdx.x * blockDim.x + threadIdx.x] = make_float4(32 * v.x, 32 * v.y, 32 * v.z, 32 * v.w);
}

cudaError_t embed_tokens(float* out, const int* tokens, Table table, int count,
                         cudaStream_t stream) {
#if MISTAKE
  const auto* rows = reinterpret_cast<const float4*>(table.host);  // at fault
#else
  const auto* rows = reinterpret_cast<const float4*>(table.device);
#endif
  look_up<<<count, 256, 0, stream>>>(reinterpret_cast<float4*>(out), tokens, rows);
  return cudaGetLastError();
}
