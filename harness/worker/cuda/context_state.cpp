#include "worker/cuda/context_state.hpp"

#include <fmt/core.h>

#include "driver/driver.hpp"
#include "worker/cuda/resources.hpp"

namespace gpubench::worker::cuda {
namespace {

/// What a query gives, or zero if this GPU refuses it.
template <class T, class Query, class... Arguments>
T ask(const Query& query, Arguments... arguments) {
  T value{};
  return static_cast<int>(query(&value, arguments...)) == 0 ? value : T{};
}

std::string limits(std::initializer_list<cudaLimit> wanted) {
  std::string text = "limits";
  for (const auto limit : wanted)
    text += fmt::format(" {}", ask<std::size_t>(cudaDeviceGetLimit, limit));
  return text + "\n";
}

cudaStreamAttrValue attribute_of(cudaStream_t stream, cudaStreamAttrID attribute) {
  return ask<cudaStreamAttrValue>(
      [&](auto* value) { return cudaStreamGetAttribute(stream, attribute, value); });
}

std::string cache_window(cudaStream_t stream) {
  const auto window =
      attribute_of(stream, cudaStreamAttributeAccessPolicyWindow).accessPolicyWindow;
  return fmt::format("window {}\n", window.num_bytes);
}

std::string cache_settings() {
  return fmt::format("cache {}\n", static_cast<int>(ask<cudaFuncCache>(cudaDeviceGetCacheConfig))) +
         limits({cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize}) +
         cache_window(stream());
}

std::string stream_settings(cudaStream_t stream) {
  const auto map = attribute_of(stream, cudaStreamAttributeMemSyncDomainMap).memSyncDomainMap;
  return fmt::format(
      "stream {} {} {} {} {}\n",
      static_cast<int>(attribute_of(stream, cudaStreamAttributeSynchronizationPolicy).syncPolicy),
      attribute_of(stream, cudaStreamAttributePriority).priority,
      static_cast<int>(attribute_of(stream, cudaStreamAttributeMemSyncDomain).memSyncDomain),
      map.default_, map.remote);
}

std::string context_settings() {
  // The driver sets this flag by itself once a graph is used.
  const auto flags = ask<unsigned>(GPUBENCH_DRIVER(cuCtxGetFlags)) | CU_CTX_LMEM_RESIZE_TO_MAX;
  return fmt::format("context {} {}\n",
                     static_cast<void*>(ask<CUcontext>(GPUBENCH_DRIVER(cuCtxGetCurrent))), flags) +
         limits({cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize,
                 cudaLimitDevRuntimePendingLaunchCount});
}

std::string pool_settings() {
  auto* const pool = ask<cudaMemPool_t>(cudaDeviceGetMemPool, ask<int>(cudaGetDevice));
  if (pool == nullptr) return "";
  auto text = fmt::format("pool {}", static_cast<void*>(pool));
  for (const auto attribute :
       {cudaMemPoolAttrReleaseThreshold, cudaMemPoolReuseFollowEventDependencies,
        cudaMemPoolReuseAllowOpportunistic, cudaMemPoolReuseAllowInternalDependencies}) {
    text += fmt::format(" {}", ask<std::uint64_t>([&](auto* value) {
                          return cudaMemPoolGetAttribute(pool, attribute, value);
                        }));
  }
  return text + "\n";
}

}  // namespace

std::string context_state() {
  auto state = cache_settings();
  // A framework changes the others by itself as it loads kernels, and an interpreter is dear.
  if (stream() != cudaStreamLegacy) {
    state += context_settings() + stream_settings(stream()) + stream_settings(cudaStreamLegacy) +
             cache_window(cudaStreamLegacy) + pool_settings();
  }
  cudaGetLastError();
  return state;
}

}  // namespace gpubench::worker::cuda
