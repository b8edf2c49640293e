#include <unistd.h>

#include <cupti_driver_cbid.h>
#include <atomic>
#include <mutex>

#include "cupti/activity.hpp"
#include "cupti/library.hpp"
#include "inject/tool.hpp"
#include "store/trace_file.hpp"
#include "util/device_launches.hpp"

namespace gpubench::inject {
namespace {

using store::Record;

class Recorder final : public Tool {
 public:
  explicit Recorder(const Session& session)
      : session_(session), writer_(session.stem.string() + trace_extension) {
    const auto mode = session.request.mode;
    std::vector<CUpti_ActivityKind> further;
    if (mode != Injection::Mode::work) further.push_back(CUPTI_ACTIVITY_KIND_MARKER);
    if (session.request.counters.peak_memory) further.push_back(CUPTI_ACTIVITY_KIND_MEMORY2);
    if (mode == Injection::Mode::trace)
      append(further, {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER});
    cupti::start_activity(
        further, [this](const auto& records, std::size_t dropped) { take(records, dropped); });
    // Under a tool, the runtime makes this call for each launch.
    if (mode == Injection::Mode::trace)
      GPUBENCH_CUPTI(cuptiActivityEnableDriverApi)
          .attempt(CUPTI_DRIVER_TRACE_CBID_cuKernelGetName, std::uint8_t{0});
    cupti::hear_of_modules(session.subscriber);
    session.watch({"cuProfilerSt"});
    // These stay watched to the end: CUPTI stops numbering launches that nobody watches, and a
    // profiler's mark is placed among them by its number.
    session.watch({"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset"});
    if (mode != Injection::Mode::trace)
      session.watch({"cuCtxSynchronize", "cuStreamSynchronize", "cuEventSynchronize"});
  }

  void on_call(const CUpti_CallbackData& call) override {
    const std::string_view function = call.functionName;
    if (function.find("Synchronize") != std::string_view::npos) return note_wait(call);
    if (call.callbackSite != CUPTI_API_ENTER) return;
    if (function.starts_with("cuProfilerSt"))
      return stamp(function == "cuProfilerStart" ? Record::profiler_start : Record::profiler_stop,
                   call);
    // Stamping a launch costs far less than recording its call, and is all that a range needs.
    if (session_.request.mode == Injection::Mode::ranges) stamp(Record::launch, call);
    if (launched_.test_and_set()) return;

    const std::lock_guard lock(mutex_);
    writer_.add(Record::first_launch, {});
    writer_.flush();
  }

  void on_module(std::string_view cubin) override {
    for (const auto& symbol : kernels_with_device_launches(cubin)) {
      const std::lock_guard lock(mutex_);
      writer_.add(Record::parent_kernel, {}, symbol);
    }
  }

  void wind_down() override {
    GPUBENCH_CUPTI(cuptiActivityDisable).attempt(CUPTI_ACTIVITY_KIND_DRIVER);
  }

  void finish() override {
    cupti::flush_activity();
    take({}, 0);
    const std::lock_guard lock(mutex_);
    writer_.add(Record::end, {.bytes = dropped_});
    writer_.flush();
  }

 private:
  static std::int64_t clock_ns() {
    static auto* const read_clock = GPUBENCH_CUPTI(cuptiGetTimestamp).address();
    std::uint64_t now = 0;
    read_clock(&now);
    return static_cast<std::int64_t>(now);
  }

  void stamp(Record record, const CUpti_CallbackData& call, std::int64_t start_ns = clock_ns(),
             std::int64_t end_ns = 0) {
    const std::lock_guard lock(stamps_mutex_);
    stamps_.push_back({record, call.correlationId, start_ns, end_ns});
  }

  void note_wait(const CUpti_CallbackData& call) {
    thread_local std::int64_t start_ns = 0;
    if (call.callbackSite == CUPTI_API_ENTER) {
      start_ns = clock_ns();
    } else {
      stamp(Record::wait, call, start_ns, clock_ns());
    }
  }

  void take(const std::vector<cupti::Decoded>& records, std::size_t dropped) {
    const std::lock_guard lock(mutex_);
    dropped_ += static_cast<std::int64_t>(dropped);
    for (auto record : records) {
      record.activity.process = process_;
      writer_.add(record.ends_range  ? Record::range_end
                  : record.is_memory ? Record::memory
                                     : Record::activity,
                  record.activity, record.name);
    }
    {
      const std::lock_guard swapping(stamps_mutex_);
      std::swap(stamps_, taken_stamps_);
    }
    for (const auto& stamp : taken_stamps_)
      writer_.add(stamp.record, {.start_ns = stamp.start_ns,
                                 .end_ns = stamp.end_ns,
                                 .process = process_,
                                 .correlation = stamp.correlation});
    taken_stamps_.clear();
  }

  struct Stamp {
    Record record;
    std::uint32_t correlation;
    std::int64_t start_ns;
    std::int64_t end_ns;
  };

  const Session& session_;
  const std::uint32_t process_ = static_cast<std::uint32_t>(::getpid());
  std::atomic_flag launched_;

  std::mutex mutex_;
  store::TraceWriter writer_;
  std::int64_t dropped_ = 0;
  std::mutex stamps_mutex_;  ///< Apart, so that no launch waits for the file.
  std::vector<Stamp> stamps_;
  std::vector<Stamp> taken_stamps_;
};

}  // namespace

std::unique_ptr<Tool> make_recorder(const Session& session) {
  return std::make_unique<Recorder>(session);
}

}  // namespace gpubench::inject
