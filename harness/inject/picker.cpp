#include <cupti.h>
#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "cupti/activity.hpp"
#include "cupti/library.hpp"
#include "driver/driver.hpp"
#include "inject/probe.hpp"

namespace gpubench::inject {
namespace {

CUlaunchConfig launch_of(const CUpti_CallbackData& call) {
  const std::string_view function = call.functionName;
  if (function.starts_with("cuLaunchKernelEx"))
    return *static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config;
  // A cooperative launch starts with the same parameters as a plain one.
  const auto& plain = *static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
  return {plain.gridDimX,  plain.gridDimY,  plain.gridDimZ,       plain.blockDimX,
          plain.blockDimY, plain.blockDimZ, plain.sharedMemBytes, plain.hStream};
}

CUstream stream_of(const CUpti_CallbackData& call) {
  auto* stream = launch_of(call).hStream;
  const bool per_thread = std::string_view(call.functionName).ends_with("_ptsz");
  return stream == nullptr && per_thread ? CU_STREAM_PER_THREAD : stream;
}

/// CUPTI probes only the thread's context, of which a green context's stream counts as part.
void require_own_stream(const CUpti_CallbackData& call) {
  auto* context = call.context;
  CUgreenCtx green = nullptr;
  GPUBENCH_DRIVER(cuStreamGetCtx_v2)(stream_of(call), &context, &green);
  if (context != call.context)
    throw Error(
        "a kernel is launched into a stream of another context than its thread's, where CUPTI "
        "cannot probe it; make that context current, or leave it out with 'kernels'");
}

/// A launch that a graph captures does not run, and so has no ordinal.
bool is_captured(const CUpti_CallbackData& call) {
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  GPUBENCH_DRIVER(cuStreamIsCapturing)(stream_of(call), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

class Picker final : public Tool {
 public:
  explicit Picker(const Session& session) : session_(session) {
    session.watch({"cuLaunchKernel", "cuLaunchCooperativeKernel"});
    session.watch({"cuLaunchCooperativeKernelMultiDevice"}, false);
    if (session.request.mode < Injection::Mode::pc) return;
    cupti::hear_of_modules(session.subscriber);
  }

  void on_module(std::string_view cubin) override { cubins_.add(cubin); }

  /// The probe must let go of the counters, and a later context may have the same handle.
  void on_context_end(CUcontext context) override {
    const std::lock_guard lock(mutex_);
    if (context == probed_context_) probe_.reset();
  }

  void on_call(const CUpti_CallbackData& call) override {
    // Other threads' launches wait while one is probed, so the lock is held from entry to exit.
    thread_local std::optional<std::size_t> probed;
    if (call.callbackSite == CUPTI_API_EXIT) {
      if (!probed) return forget_if_refused(call);
      const std::lock_guard lock(mutex_, std::adopt_lock);
      return finish_launch(*std::exchange(probed, std::nullopt));
    }
    *call.correlationData = 0;
    if (probed || call.symbolName == nullptr) return;
    std::unique_lock lock(mutex_);
    const auto pick = pick_for(call);
    if (!pick || broken_ || !has_turn()) return;
    broken_ = true;
    require_own_stream(call);
    synchronize();
    probe_of(call.context).before(*pick);
    probed = pick;
    lock.release();
  }

 private:
  static void synchronize() {
    driver::check(GPUBENCH_DRIVER(cuCtxSynchronize)(), "running the command's work");
  }

  /// A GPU has one profiler. The first of a command's processes to need it keeps it until it ends,
  /// and meanwhile the others run unprobed.
  bool has_turn() const {
    return ::flock(turn_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

  std::optional<std::size_t> pick_for(const CUpti_CallbackData& call) {
    const auto& picks = session_.request.picks;
    const std::string_view symbol = call.symbolName;
    if (std::ranges::find(picks, symbol, &Pick::symbol) == picks.end() || is_captured(call))
      return std::nullopt;
    *call.correlationData = 1;
    const auto ordinal = launches_[call.symbolName]++;
    const auto launch = launch_of(call);
    const auto pick = std::ranges::find_if(picks, [&](const Pick& each) {
      return each.symbol == symbol && ordinal >= each.ordinal &&
             ordinal < each.ordinal + each.count &&
             each.grid == Extent{launch.gridDimX, launch.gridDimY, launch.gridDimZ} &&
             each.block == Extent{launch.blockDimX, launch.blockDimY, launch.blockDimZ};
    });
    return pick == picks.end() ? std::nullopt : std::optional<std::size_t>(pick - picks.begin());
  }

  /// A launch that the driver refused is in no trace, and so has no ordinal.
  void forget_if_refused(const CUpti_CallbackData& call) {
    const bool was_numbered = *call.correlationData != 0;
    if (!was_numbered || *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS)
      return;
    const std::lock_guard lock(mutex_);
    --launches_[call.symbolName];
  }

  Probe& probe_of(CUcontext context) {
    if (probe_ && context == probed_context_) return *probe_;
    // Only one context at a time can hold the counters.
    probe_.reset();
    probed_context_ = context;
    Target target{session_, cubins_, context, 0};
    GPUBENCH_DRIVER(cuCtxGetDevice)(&target.device);
    const auto mode = session_.request.mode;
    probe_ = mode == Injection::Mode::pc     ? make_pc_probe(target)
             : mode == Injection::Mode::sass ? make_sass_probe(target)
                                             : make_counter_probe(target);
    return *probe_;
  }

  void finish_launch(std::size_t pick) {
    synchronize();
    auto probed = probe_->after(pick);
    probed.pick = static_cast<std::int64_t>(pick);
    session_.deliver(probed);
    broken_ = false;
  }

  const Session& session_;
  const Descriptor turn_{::open((session_.folder / injection_request).c_str(), O_RDWR | O_CLOEXEC)};
  Cubins cubins_;
  std::mutex mutex_;
  std::map<std::string, std::int64_t> launches_;
  std::unique_ptr<Probe> probe_;
  CUcontext probed_context_ = nullptr;
  bool broken_ = false;  ///< Stays set after a fault, which leaves CUPTI in an unknown state.
};

}  // namespace

std::unique_ptr<Tool> make_picker(const Session& session) {
  return std::make_unique<Picker>(session);
}

}  // namespace gpubench::inject
