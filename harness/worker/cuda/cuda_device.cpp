#include <fmt/core.h>

#include <utility>

#include "cupti/cupti.hpp"
#include "driver/driver.hpp"
#include "kernels/builtin/cuda.hpp"
#include "worker/arena.hpp"
#include "worker/cuda/context_state.hpp"
#include "worker/cuda/identify.hpp"
#include "worker/cuda/module.hpp"
#include "worker/cuda/timers.hpp"

// The runtime has these, and their header is a package of its own that some toolkits lack.
// NOLINTBEGIN(readability-identifier-naming): CUDA fixes the names.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
// NOLINTEND(readability-identifier-naming)

namespace gpubench::worker {
namespace cuda {
namespace {

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index), info_(identify(index)) {}

  void open() override {
    check(cudaSetDevice(index_), "creating a context");
    blocker_flags_ = require(cuda::allocate(sizeof(BlockerFlags), Memory::pinned));
  }

  const DeviceInfo& info() const override { return info_; }

  double longest_absence_ns(double watch_ns) override {
    check(enqueue_canary(flags(), static_cast<std::uint64_t>(watch_ns), stream()),
          "launching the canary");
    synchronize();
    return static_cast<double>(flags()->longest_gap_ns);
  }

  double unloaded_mhz() override { return flags()->canary_mhz; }

  bool set_arena(std::size_t bytes) override {
    if (bytes == arena_.bytes()) return false;
    const bool had_one = std::exchange(arena_, {}).bytes() > 0;
    if (bytes > 0) arena_ = {cuda::allocate(bytes, Memory::device), bytes};
    return had_one;
  }

  Allocation allocate(std::size_t bytes, Memory memory) override {
    if (auto taken = memory == Memory::device ? arena_.take(bytes) : nullptr) return taken;
    return cuda::allocate(bytes, memory);
  }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the free memory");
    return free;
  }

  void fill(void* data, std::size_t count, const Pattern& pattern) override {
    const auto byte = repeated_byte(pattern);
    check(byte ? cudaMemsetAsync(data, *byte, count * size_of(pattern.type), stream())
               : enqueue_fill(data, count, pattern, stream()),
          "filling a buffer");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying a buffer");
  }

  std::uint64_t digest(const void* data, std::size_t bytes) override {
    std::uint64_t sum = 0;
    check(cudaMemsetAsync(word(), 0, sizeof sum, stream()), "checking a buffer");
    check(enqueue_digest(data, bytes, word(), stream()), "checking a buffer");
    copy(&sum, word(), sizeof sum);
    synchronize();
    return sum;
  }

  /// Only reads, which leaves no dirty lines for the operation to write back.
  void evict_cache() override {
    const auto bytes = flush_bytes(info_);
    if (!flush_buffer_) {
      flush_buffer_ = require(cuda::allocate(bytes, Memory::device));
      fill(flush_buffer_.get(), bytes, {Element::u8, Fill::random, 0, 255});
    }
    synchronize();
    release_persisting_lines();
    check(enqueue_digest(flush_buffer_.get(), bytes, word(), stream()), "evicting the cache");
  }

  void forget_case() override {
    release_persisting_lines();
    flush_buffer_.reset();
  }

  std::string state() override { return context_state(); }

  void synchronize() override {
    check(cudaDeviceSynchronize(), "running the work");
    int current = index_;
    check(cudaGetDevice(&current), "running the work");
    if (current != index_)
      throw Error(
          fmt::format("the code made GPU {} current, but GPU {} is measured; leave out its "
                      "cudaSetDevice, or choose the GPU with CUDA_VISIBLE_DEVICES",
                      current, index_));
  }

  Operation builtin(const Builtin& builtin, const std::vector<void*>& buffers) override {
    return [builtin, buffers, sm_count = static_cast<int>(info_.sm_count)] {
      check(builtin::enqueue_on_gpu(builtin, buffers, sm_count, stream()),
            "launching the built-in kernel");
    };
  }

  Kernels load(const BuiltProgram& program, const std::vector<void*>& buffers) override {
    return load_kernels(program, buffers);
  }

  std::unique_ptr<Timer> timer(const Operation& work, Method method) override {
    const auto sm_count = static_cast<int>(info_.sm_count);
    if (method == Method::graph) return queued_timer(fuse(work), flags(), sm_count);
    if (method == Method::queued) return queued_timer(work, flags(), sm_count);
    return with_clock(method == Method::activity ? activity_timer(*this, work) : stream_timer(work),
                      flags(), sm_count);
  }

  Operation fuse(const Operation& operation) override { return launcher_of(capture(operation)); }

  counters::Profiler& profiler() override {
    if (!profiler_) {
      CUcontext context = nullptr;
      check(GPUBENCH_DRIVER(cuCtxGetCurrent)(&context), "finding the context");
      profiler_ = cupti::open_range_profiler(index_, context);
    }
    return *profiler_;
  }

  std::vector<GpuWork> trace(const Operation& work) override {
    synchronize();
    cupti::take_activity();
    work();
    synchronize();
    return cupti::take_activity();
  }

  std::optional<double> peak_memory(const Operation& work) override {
    synchronize();
    return static_cast<double>(peak_bytes(cupti::memory_events_of([&] {
      work();
      synchronize();
    })));
  }

  bool has_managed_memory() override { return cupti::saw_managed_memory(); }

  void work_with_framework(const CaptureHooks& hooks) override { use_framework(hooks); }

  void mark_for_profiler(bool start) override {
    check(start ? cudaProfilerStart() : cudaProfilerStop(), "marking the work");
  }

  /// Work on the legacy stream is ordered with ours, and so is timed too.
  void mark_timed_streams() override {
    for (const auto marked : {stream(), cudaStreamLegacy})
      check(cudaMemsetAsync(word(), 0, 1, marked), "marking a stream");
  }

 private:
  /// Lines that were marked persisting outlast any flush. A GPU that has none refuses the call.
  static void release_persisting_lines() {
    if (cudaCtxResetPersistingL2Cache() != cudaSuccess) cudaGetLastError();
  }

  static Allocation require(Allocation memory) {
    if (!memory) throw Error("out of memory for the harness's own small buffers");
    return memory;
  }

  volatile BlockerFlags* flags() { return static_cast<BlockerFlags*>(blocker_flags_.get()); }

  /// Eight bytes of the GPU's memory for our own use.
  std::uint64_t* word() {
    if (!word_) word_ = require(cuda::allocate(sizeof(std::uint64_t), Memory::device));
    return static_cast<std::uint64_t*>(word_.get());
  }

  int index_;
  DeviceInfo info_;
  Arena arena_;
  Allocation blocker_flags_;
  Allocation word_;
  Allocation flush_buffer_;
  std::unique_ptr<counters::Profiler> profiler_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda_device(const std::string& selector) {
  return std::make_unique<cuda::CudaDevice>(cuda::find_gpu(selector));
}

}  // namespace gpubench::worker
