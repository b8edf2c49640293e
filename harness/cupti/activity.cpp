#include "cupti/activity.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>
#include <mutex>

#include "counters/profiler.hpp"
#include "cupti/library.hpp"

namespace gpubench::cupti {
namespace {

constexpr std::size_t record_buffer_bytes = 4 << 20;

/// CUPTI's callbacks take no argument of ours. This is never destroyed, as they also come at exit.
struct Delivery {
  std::mutex mutex;
  /// Zeroed on CUPTI's thread. A fresh buffer's page faults would slow the launches.
  std::vector<std::uint8_t*> spare;
  ActivitySink sink;
};
Delivery& delivery = *new Delivery;

/// `calloc` alone would leave the pages to be mapped at their first use.
void add_spare_buffer() {
  void* pages = ::mmap(nullptr, record_buffer_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  delivery.spare.push_back(pages == MAP_FAILED ? nullptr : static_cast<std::uint8_t*>(pages));
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::lock_guard lock(delivery.mutex);
  if (delivery.spare.empty()) add_spare_buffer();
  *buffer = delivery.spare.back();
  delivery.spare.pop_back();
  *size = *buffer == nullptr ? 0 : record_buffer_bytes;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  auto* const next = GPUBENCH_CUPTI(cuptiActivityGetNextRecord).address();
  std::vector<Decoded> records;
  for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (const auto decoded = decode_record(*record)) records.push_back(*decoded);
  }
  std::size_t dropped = 0;
  GPUBENCH_CUPTI(cuptiActivityGetNumDroppedRecords).attempt(context, stream, &dropped);
  delivery.sink(records, dropped);
  std::memset(buffer, 0, record_buffer_bytes);
  const std::lock_guard lock(delivery.mutex);
  delivery.spare.push_back(buffer);
}

/// Only CUDA 13 and later can say; older headers lack this struct.
std::string name_of_subscriber(CUpti_CallbackFunc callback) {
  struct Subscriber {
    std::size_t size;
    const char* name;
    char* holder;
    std::size_t holder_size;
  };
  std::array<char, 256> holder{};
  Subscriber ours{sizeof ours, "gpubench", holder.data(), holder.size() - 1};
  CUpti_SubscriberHandle handle = nullptr;
  try {
    Function<CUptiResult(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*, Subscriber*)>(
        "cuptiSubscribe_v2")
        .attempt(&handle, callback, nullptr, &ours);
  } catch (const counters::CounterError&) {
    holder = {};
  }
  return holder[0] != 0 ? holder.data() : "such as torch.profiler or Nsight";
}

}  // namespace

CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback) {
  CUpti_SubscriberHandle handle = nullptr;
  const auto result = GPUBENCH_CUPTI(cuptiSubscribe).attempt(&handle, callback, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw counters::CounterError(
        CounterFault::profiler,
        fmt::format("another profiler is in the process ({}); run without it",
                    name_of_subscriber(callback)));
  }
  check(result, "cuptiSubscribe", CounterFault::profiler);
  return handle;
}

void start_activity(const std::vector<CUpti_ActivityKind>& further, ActivitySink sink) {
  delivery.sink = std::move(sink);
  // One is filled while the other is decoded.
  for (int i = 0; i < 2; ++i) add_spare_buffer();
  GPUBENCH_CUPTI(cuptiActivityRegisterCallbacks)(CounterFault::profiler, lend_buffer, take_buffer);
  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  GPUBENCH_CUPTI(cuptiActivitySetAttribute)
      .attempt(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
  std::vector kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                    CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
  append(kinds, further);
  for (const auto kind : kinds) GPUBENCH_CUPTI(cuptiActivityEnable)(CounterFault::profiler, kind);
}

void flush_activity() {
  GPUBENCH_CUPTI(cuptiActivityFlushAll)(CounterFault::collection,
                                        std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
}

void hear_of_modules(CUpti_SubscriberHandle subscriber) {
  GPUBENCH_CUPTI(cuptiEnableCallback)(CounterFault::profiler, 1U, subscriber,
                                      CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

std::string_view cubin_of(const CUpti_ResourceData& loaded) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(loaded.resourceDescriptor);
  return {module.pCubin, module.cubinSize};
}

}  // namespace gpubench::cupti
