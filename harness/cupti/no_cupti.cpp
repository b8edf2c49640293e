#include "cupti/cupti.hpp"

namespace gpubench::cupti {
namespace {

[[noreturn]] void refuse() {
  throw worker::CounterError(
      CounterFault::profiler,
      "this gpubench was built without CUPTI; rebuild it with CUDA 12.6.2 or later");
}

}  // namespace

std::unique_ptr<worker::Catalog> open_catalog(const std::string& /*chip*/) { refuse(); }

std::unique_ptr<worker::Profiler> open_range_profiler(int /*device_index*/, CUctx_st* /*context*/) {
  refuse();
}

std::vector<GpuWork> take_activity() { refuse(); }

bool saw_managed_memory() { return false; }

}  // namespace gpubench::cupti
