#include "cupti/cupti.hpp"
#include "kernels/builtin/cuda.hpp"
#include "worker/cuda/driver.hpp"
#include "worker/cuda/identify.hpp"
#include "worker/cuda/timers.hpp"

namespace gpubench::worker {
namespace cuda {
namespace {

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index), info_(identify(index)) {
    check(cudaSetDevice(index), "creating a context");
    gate_ = cuda::allocate(sizeof(GateFlags), Memory::pinned);
    if (!gate_) throw Error("cannot allocate mapped host memory");
  }

  const DeviceInfo& info() const override { return info_; }

  Allocation allocate(std::size_t bytes, Memory memory) override {
    return cuda::allocate(bytes, memory);
  }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the free memory");
    return free;
  }

  void fill(void* data, std::size_t count, const Pattern& pattern) override {
    check(pattern.fill == Fill::zeros
              ? cudaMemsetAsync(data, 0, count * size_of(pattern.type), stream())
              : enqueue_fill(data, count, pattern, stream()),
          "filling a buffer");
  }

  void synchronize() override { check(cudaDeviceSynchronize(), "running the work"); }

  Operation builtin(const Builtin& builtin, const std::vector<void*>& buffers) override {
    return [builtin, buffers, sm_count = static_cast<int>(info_.sm_count)] {
      check(builtin::enqueue_on_gpu(builtin, buffers, sm_count, stream()),
            "launching the built-in kernel");
    };
  }

  std::unique_ptr<Timer> timer(const Operation& operation, Method method,
                               std::int64_t count) override {
    const auto work = repeated(operation, count);
    if (method == Method::stream) return stream_timer(work);
    return gated_graph_timer(work, static_cast<GateFlags*>(gate_.get()));
  }

  Operation fuse(const Operation& operation) override { return launcher_of(capture(operation)); }

  Profiler& profiler() override {
    if (!profiler_) {
      CUcontext context = nullptr;
      check(GPUBENCH_DRIVER(cuCtxGetCurrent)(&context), "finding the context");
      profiler_ = cupti::open_range_profiler(index_, context);
    }
    return *profiler_;
  }

 private:
  int index_;
  DeviceInfo info_;
  Allocation gate_;
  std::unique_ptr<Profiler> profiler_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda_device(const std::string& selector) {
  return std::make_unique<cuda::CudaDevice>(cuda::find_gpu(selector));
}

}  // namespace gpubench::worker
