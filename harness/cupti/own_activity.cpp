#include <cupti_driver_cbid.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "cupti/activity.hpp"
#include "cupti/cupti.hpp"
#include "cupti/library.hpp"
#include "cupti/loaded_cubins.hpp"
#include "util/device_launches.hpp"

// Traces the worker's own process.

namespace gpubench::cupti {
namespace {

struct Inbox {
  std::mutex mutex;
  std::vector<GpuWork> work;
  std::vector<MemoryEvent> memory;
  std::size_t dropped = 0;
  std::set<std::string> parents;  ///< The kernels that launch work themselves.
  bool managed_memory = false;
  CUpti_SubscriberHandle subscriber = nullptr;
  std::optional<LoadedCubins> cubins;
};

/// Never destroyed, as records and callbacks also come at exit.
Inbox& inbox = *new Inbox;

void CUPTIAPI on_own_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* data) {
  const std::lock_guard lock(inbox.mutex);
  if (domain != CUPTI_CB_DOMAIN_RESOURCE) {
    if (id == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged) {
      inbox.managed_memory = true;
    } else if (inbox.cubins) {
      inbox.cubins->hear(id, *static_cast<const CUpti_CallbackData*>(data));
    }
    return;
  }
  try {
    const auto cubin = cubin_of(*static_cast<const CUpti_ResourceData*>(data));
    for (auto& symbol : kernels_with_device_launches(cubin))
      inbox.parents.insert(std::move(symbol));
    if (inbox.cubins) inbox.cubins->add(cubin);
  } catch (const Error&) {
    ++inbox.dropped;
  }
}

GpuWork work_of(const Decoded& record) {
  const auto& activity = record.activity;
  GpuWork work{std::string(record.name), "", activity.lane, activity.start_ns, activity.end_ns};
  work.order = activity.correlation;
  if (activity.kind == Activity::Kind::kernel) {
    work.launch = activity.launch("");
    work.launches_more = inbox.parents.contains(work.name);
    if (inbox.cubins) work.cubin = inbox.cubins->file_of(work.name, activity.correlation);
    work.shape = format_shape(work.launch->grid, work.launch->block, activity.dynamic_shared_bytes);
  } else {
    if (activity.kind == Activity::Kind::copy) work.name = "memcpy";
    work.pageable = activity.pageable;
    work.shape = fmt::format("{} of {} bytes", name_of(activity.kind), activity.bytes);
  }
  return work;
}

bool start_tracing() {
  auto* const subscriber = inbox.subscriber = subscribe(on_own_callback);
  hear_of_modules(subscriber);
  GPUBENCH_CUPTI(cuptiEnableCallback)(CounterFault::profiler, 1U, subscriber,
                                      CUPTI_CB_DOMAIN_DRIVER_API,
                                      CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged);
  start_activity({}, [](const std::vector<Decoded>& records, std::size_t dropped) {
    const std::lock_guard lock(inbox.mutex);
    try {
      for (const auto& record : records) {
        const auto& event = record.activity;
        if (record.is_memory) {
          inbox.memory.push_back({event.start_ns, event.launched_ns, event.bytes});
        } else {
          inbox.work.push_back(work_of(record));
        }
      }
    } catch (const Error&) {
      ++inbox.dropped;
    }
    inbox.dropped += dropped;
  });
  return true;
}

}  // namespace

std::vector<GpuWork> take_activity() {
  [[maybe_unused]] static const bool started = start_tracing();
  flush_activity();
  const std::lock_guard lock(inbox.mutex);
  auto work = std::exchange(inbox.work, {});
  if (std::exchange(inbox.dropped, 0) > 0 || std::ranges::count(work, 0, &GpuWork::end_ns) > 0) {
    throw counters::CounterError(CounterFault::collection,
                                 "CUPTI lost records of the GPU's work; use a smaller chunk");
  }
  std::ranges::sort(work, {}, &GpuWork::start_ns);
  return work;
}

std::vector<MemoryEvent> memory_events_of(const std::function<void()>& work) {
  take_activity();
  GPUBENCH_CUPTI(cuptiActivityEnable)(CounterFault::profiler, CUPTI_ACTIVITY_KIND_MEMORY2);
  work();
  take_activity();
  GPUBENCH_CUPTI(cuptiActivityDisable)(CounterFault::profiler, CUPTI_ACTIVITY_KIND_MEMORY2);
  const std::lock_guard lock(inbox.mutex);
  return std::exchange(inbox.memory, {});
}

void keep_cubins(const std::string& folder) {
  take_activity();
  LoadedCubins cubins(inbox.subscriber, folder);
  const std::lock_guard lock(inbox.mutex);
  inbox.cubins = std::move(cubins);
}

bool saw_managed_memory() {
  const std::lock_guard lock(inbox.mutex);
  return inbox.managed_memory;
}

}  // namespace gpubench::cupti
