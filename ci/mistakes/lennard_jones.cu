// Sums a soft-core Lennard-Jones energy for each atom over its cell of 256 atoms.

__global__ void lennard_jones(float* energy, const float4* positions, float sigma2) {
  __shared__ float4 cell[256];
  const int i = blockIdx.x * 256 + threadIdx.x;
  const float4 me = positions[i];
  cell[threadIdx.x] = me;
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 256; ++j) {
    const float4 other = cell[j];
    const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    const float s2 = __fdividef(sigma2, dx * dx + dy * dy + dz * dz + sigma2);
#if MISTAKE
    const float s6 = powf(s2, 3.0f);  // at fault
#else
    const float s6 = s2 * s2 * s2;
#endif
    sum += s6 * s6 - s6;
  }
  energy[i] = 4.0f * sum;
}
