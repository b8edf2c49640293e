// Assigns each point of a plane to the nearest of a list of sites.

__global__ void nearest_site(int* out, const float2* points, const float2* sites, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 point = points[i];
  float least = INFINITY;
  int nearest = 0;
  for (int j = 0; j < count; ++j) {
    const float2 site = sites[j];
    const float dx = site.x - point.x;
    const float dy = site.y - point.y;
#if MISTAKE
    const float distance = sqrtf(dx * dx + dy * dy);  // at fault
#else
    const float distance = dx * dx + dy * dy;
#endif
    if (distance < least) {
      least = distance;
      nearest = j;
    }
  }
  out[i] = nearest;
}
