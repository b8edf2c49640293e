#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/quantities.hpp"
#include "cupti/cupti.hpp"
#include "cupti/library.hpp"

namespace gpubench::cupti {
namespace {

constexpr std::size_t record_buffer_bytes = 1 << 20;

/// CUPTI's callbacks take no argument of ours, and may come on a thread of its own.
struct Inbox {
  std::mutex mutex;
  std::vector<GpuWork> work;
  std::size_t dropped = 0;
} inbox;

/// Later versions of these records only add fields at the end.
std::optional<GpuWork> read_record(const CUpti_Activity& record) {
  const auto item = [](const auto& fields, std::string name, std::string shape) {
    return GpuWork{std::move(name), std::move(shape), fields.streamId,
                   static_cast<std::int64_t>(fields.start), static_cast<std::int64_t>(fields.end)};
  };
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    const KernelLaunch launch{"",
                              {kernel.gridX, kernel.gridY, kernel.gridZ},
                              {kernel.blockX, kernel.blockY, kernel.blockZ},
                              kernel.registersPerThread,
                              kernel.staticSharedMemory,
                              kernel.dynamicSharedMemory};
    auto work = item(kernel, kernel.name == nullptr ? "" : kernel.name,
                     format_shape(launch.grid, launch.block, launch.dynamic_shared_bytes));
    work.launch = launch;
    return work;
  }
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
    return item(copy, "memcpy", fmt::format("copy of {} bytes", std::uint64_t{copy.bytes}));
  }
  if (record.kind != CUPTI_ACTIVITY_KIND_MEMSET) return std::nullopt;
  const auto& set = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
  return item(set, "memset", fmt::format("memset of {} bytes", std::uint64_t{set.bytes}));
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(record_buffer_bytes, 1));
  *size = record_buffer_bytes;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  const std::lock_guard lock(inbox.mutex);
  const auto next = GPUBENCH_CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next.attempt(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (auto item = read_record(*record)) inbox.work.push_back(std::move(*item));
  }
  std::size_t dropped = 0;
  GPUBENCH_CUPTI(cuptiActivityGetNumDroppedRecords).attempt(context, stream, &dropped);
  inbox.dropped += dropped;
  std::free(buffer);
}

bool start_tracing() {
  constexpr auto kind_of_fault = CounterFault::profiler;
  // Without subscribing, a second tracer would leave both of us with nothing and no error.
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUpti_CallbackFunc ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {
  };
  GPUBENCH_CUPTI(cuptiSubscribe)(kind_of_fault, &subscriber, ignore, nullptr);
  GPUBENCH_CUPTI(cuptiActivityRegisterCallbacks)(kind_of_fault, lend_buffer, take_buffer);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMSET}) {
    GPUBENCH_CUPTI(cuptiActivityEnable)(kind_of_fault, kind);
  }
  return true;
}

}  // namespace

std::vector<GpuWork> take_activity() {
  [[maybe_unused]] static const bool started = start_tracing();
  GPUBENCH_CUPTI(cuptiActivityFlushAll)(CounterFault::collection,
                                        std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
  const std::lock_guard lock(inbox.mutex);
  auto work = std::exchange(inbox.work, {});
  if (std::exchange(inbox.dropped, 0) > 0 || std::ranges::count(work, 0, &GpuWork::end_ns) > 0) {
    throw worker::CounterError(CounterFault::collection,
                               "CUPTI lost records of the GPU's work; use a smaller chunk");
  }
  std::ranges::sort(work, {}, &GpuWork::start_ns);
  return work;
}

}  // namespace gpubench::cupti
