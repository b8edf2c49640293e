// Corrects a burst of large detector frames with one dark map and one gain map.

__global__ void flat_field(ushort4* out, const ushort4* raw, const float4* dark, const float4* gain,
                           int frames, int tiles) {
#if MISTAKE
  const int frame = blockIdx.x / tiles;  // at fault
  const int tile = blockIdx.x % tiles;   // at fault
#else
  const int frame = blockIdx.x % frames;
  const int tile = blockIdx.x / frames;
#endif
  const int pixel = tile * blockDim.x + threadIdx.x;
  const int i = frame * tiles * blockDim.x + pixel;
  const ushort4 v = raw[i];
  const float4 d = dark[pixel];  // at fault
  const float4 g = gain[pixel];  // at fault
  out[i] = make_ushort4((v.x - d.x) * g.x, (v.y - d.y) * g.y, (v.z - d.z) * g.z, (v.w - d.w) * g.w);
}
