#include "driver/driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "util/error.hpp"

namespace gpubench::driver {

void* driver_symbol(const char* name) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
  void* address = library == nullptr ? nullptr : ::dlsym(library, name);
  if (address == nullptr) throw Error(fmt::format("the NVIDIA driver lacks {}; update it", name));
  return address;
}

void check(CUresult status, std::string_view action) {
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  const char* name = nullptr;
  GPUBENCH_DRIVER(cuGetErrorString)(status, &text);
  GPUBENCH_DRIVER(cuGetErrorName)(status, &name);
  if (text == nullptr || name == nullptr)
    throw Error(fmt::format("{}: CUDA error {}", action, static_cast<int>(status)));
  throw Error(fmt::format("{}: {} ({})", action, text, name));
}

}  // namespace gpubench::driver
