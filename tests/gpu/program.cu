// A program to be profiled from outside: `program MODE [COUNT]`.

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "planted.cu"

__global__ void tiny() {}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const int count = argc > 2 ? std::atoi(argv[2]) : 10;
  if (mode == "fork" && fork() > 0) wait(nullptr);
  if (mode == "together" && fork() > 0) std::atexit([] { wait(nullptr); });
  constexpr unsigned n = 1 << 24;
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemset(in, 0, n * sizeof(float));
  const auto work = [&] { polynomial<<<n / 256, 256>>>(out, in, 100); };

  if (mode == "stalls") {
    const std::vector<float> host(n / 4, 1);
    work();
    cudaDeviceSynchronize();
    cudaProfilerStart();
    for (int i = 0; i < 4; ++i) work();
    cudaDeviceSynchronize();
    work();
    usleep(5000);
    work();
    cudaMemcpy(in, host.data(), n, cudaMemcpyHostToDevice);
    work();
    cudaProfilerStop();
    tiny<<<1, 1>>>();
  } else if (mode == "lines") {
    for (int i = 0; i < count; ++i) {
      work();
      gather<true><<<n / 256, 256>>>(out, in, n);
      transpose<true><<<n / 1024, 256>>>(out, in, 4096);
    }
  } else if (mode == "timed") {
    work();
    cudaDeviceSynchronize();
    // The jitter stands for a machine's noise, by which the number of iterations varies.
    const auto start = std::chrono::steady_clock::now();
    const auto end =
        start + std::chrono::microseconds(200'000 + start.time_since_epoch().count() % 19'997);
    for (; std::chrono::steady_clock::now() < end; cudaDeviceSynchronize()) {
      for (int i = 0; i < count; ++i) work();
    }
  } else if (mode == "callback") {
    for (int i = 0; i < 10; ++i) {
      nvtxRangePushA("step");
      work();
      if (count > 0) cudaLaunchHostFunc(nullptr, [](void*) { usleep(3000); }, nullptr);
      nvtxRangePop();
      cudaDeviceSynchronize();
    }
  } else if (mode == "launches") {
    tiny<<<1, 1>>>();
    cudaDeviceSynchronize();
    nvtxRangePushA("step");
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) tiny<<<1, 1>>>();
    cudaDeviceSynchronize();
    const std::chrono::duration<double, std::micro> spent =
        std::chrono::steady_clock::now() - start;
    nvtxRangePop();
    if (FILE* file = argc > 3 ? std::fopen(argv[3], "w") : nullptr) {
      std::fprintf(file, "%f\n", spent.count() / count);
      std::fclose(file);
    }
  } else {
    for (int i = 0; i < count; ++i) {
      nvtxRangePushA("step");
      work();
      work();
      nvtxRangePop();
      tiny<<<1, 1>>>();
    }
  }
  // The default leaves kernels running at exit.
  if (mode == "vanish") _exit(0);
  return mode == "fail" ? 7 : 0;
}
