// A program that does what a profiler may not expect: `odd_program MODE`.

#include <cuda.h>

#include <string>

__global__ void tiny() {}

__global__ void spin(unsigned long long ns) {
  unsigned long long start = 0, now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  while (now < start + ns) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

__device__ float result;

__device__ __noinline__ float churn(float x) {
  for (int i = 0; i < 1000; ++i) x = x * x + 0.1F;
  return x;
}

__global__ void caller() { result = churn(result + threadIdx.x); }

// A context beside the primary one: a green one of a few SMs, or a whole one.
CUcontext second_context(bool green) {
  CUcontext context = nullptr;
  if (green) {
    CUdevResource all{}, part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx share = nullptr;
    cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM);
    cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, 8);
    cuDevResourceGenerateDesc(&description, &part, 1);
    cuGreenCtxCreate(&share, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    cuCtxFromGreenCtx(&context, share);
  } else {
    cuCtxCreate_v4(&context, nullptr, 0, 0);
    cuCtxPopCurrent(nullptr);
  }
  return context;
}

// Launches on a stream of another context, which may be the thread's or not.
bool launch_in(CUcontext context, bool stays_current) {
  CUstream stream = nullptr;
  if (cuCtxPushCurrent(context) != CUDA_SUCCESS) return false;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  if (!stays_current) cuCtxPopCurrent(nullptr);
  tiny<<<2, 1, 0, stream>>>();
  return cudaGetLastError() == cudaSuccess && cuStreamSynchronize(stream) == CUDA_SUCCESS;
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "resident") {
    spin<<<1, 1>>>(20'000'000'000);
    return 0;
  }
  if (mode == "callee") {
    caller<<<1024, 256>>>();
  } else if (mode == "context" || mode == "stream" || mode == "green_context" ||
             mode == "green_stream") {
    tiny<<<1, 1>>>();
    if (!launch_in(second_context(mode[0] == 'g'), mode.find("context") != std::string::npos))
      return 1;
  } else {
    if (mode == "refused") tiny<<<1, 2000>>>();
    tiny<<<1, 1>>>();
    if (mode == "reset") cudaDeviceReset();
    tiny<<<2, 1>>>();
  }
  return cudaDeviceSynchronize();
}
