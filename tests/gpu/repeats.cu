// Operations whose repeats can do less than the first. Each waits a known time, and always ends.

#include <cuda_profiler_api.h>

__device__ void pause_for(unsigned long long ns) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < ns);
}

__global__ void slow(int* out) {
  pause_for(100'000);
  *out = 1;
}

// Four tickets of 25 us each, from a counter that the caller must zero.
__global__ void take_tickets(int* out, int* next) {
  while (atomicAdd(next, 1) < 4) pause_for(25'000);
  *out = 1;
}

__device__ int own_counter;
__global__ void take_own_tickets(int* out) {
  while (atomicAdd(&own_counter, 1) < 4) pause_for(25'000);
  *out = 1;
}

// It works only for a number that it has not seen, which the host advances.
__device__ unsigned last_number;
__global__ void numbered(int* out, unsigned number, bool always_writes) {
  const bool is_new = number > last_number;
  if (is_new) pause_for(100'000);
  if (is_new) last_number = number;
  if (is_new || always_writes) *out = 1;
}

inline void launch_numbered(int* out, bool always_writes) {
  static unsigned number = 0;
  numbered<<<1, 1>>>(out, ++number, always_writes);
}

// Each eighth call does far more.
__global__ void quick(int* out) { *out = 1; }
inline void launch_uneven(int* out) {
  static int calls = 0;
  quick<<<1, 1>>>(out);
  for (int more = ++calls % 8 == 0 ? 8 : 0; more > 0; --more) slow<<<1, 1>>>(out);
}

// From its fourth call on it also uses a stream that it never joins.
inline void launch_tuned(int* out) {
  static int calls = 0;
  static cudaStream_t own = nullptr;
  if (own == nullptr) cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  quick<<<1, 1>>>(out);
  if (++calls > 3) slow<<<1, 1, 0, own>>>(out);
}

__global__ void pause_long() { pause_for(100'000'000); }

// With `hidden` from 1 to 3, it costs far more in a way that a graph of a few calls does not show.
inline void launch_hiding(int* out, int hidden) {
  static int calls = 0;
  cudaStreamCaptureStatus capture{};
  cudaStreamIsCapturing(cudaStreamPerThread, &capture);
  quick<<<1, 1>>>(out);
  ++calls;
  if (hidden == 1 && calls % 700 == 0) pause_long<<<1, 1>>>();
  if (hidden == 2 && calls > 1000) slow<<<1, 1>>>(out);
  if (hidden == 3 && capture == cudaStreamCaptureStatusNone) slow<<<1, 1>>>(out);
}

// Half of it may run while the launch before it does.
__global__ void early(int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  pause_for(50'000);
  cudaGridDependencySynchronize();
  pause_for(50'000);
  *out = 1;
}

inline void launch_early(int* out) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, cudaStreamPerThread, &attribute, 1};
  cudaLaunchKernelEx(&config, early, out);
}

#ifdef __CUDACC_RDC__
__global__ void parent(int* out) { slow<<<1, 1>>>(out); }
#endif

int main() {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  for (int i = 0; i < 3; ++i) slow<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  cudaProfilerStart();
  for (int i = 0; i < 10; ++i) launch_early(out);
#ifdef __CUDACC_RDC__
  parent<<<1, 1>>>(out);
#endif
  return cudaDeviceSynchronize();
}
