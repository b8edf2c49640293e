// Finds the kinetic energy of each particle, which has 16 fields.

enum Field { mass = 3, velocity_x = 8, velocity_y = 9, velocity_z = 10, field_count = 16 };

__device__ float field(const float* particles, int n, int i, Field which) {
#if MISTAKE
  return particles[i * field_count + which];  // at fault
#else
  return particles[which * n + i];
#endif
}

__global__ void kinetic_energy(float* out, const float* particles, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float m = field(particles, n, i, mass);        // at fault
  const float x = field(particles, n, i, velocity_x);  // at fault
  const float y = field(particles, n, i, velocity_y);  // at fault
  const float z = field(particles, n, i, velocity_z);  // at fault
  out[i] = 0.5f * m * (x * x + y * y + z * z);
}
