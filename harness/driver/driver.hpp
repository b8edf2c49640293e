#pragma once

#include <cuda.h>

#include <string_view>

/// A function of the driver API. The driver library is never linked, so that the worker starts on
/// a machine without one. The extra step lets the header's renaming macros apply to the name.
#define GPUBENCH_DRIVER(function) GPUBENCH_DRIVER_SYMBOL(function)
#define GPUBENCH_DRIVER_SYMBOL(function) \
  (reinterpret_cast<decltype(function)*>(::gpubench::driver::driver_symbol(#function)))

namespace gpubench::driver {

/// The address of a function in the driver library; throws `Error` if it has none.
void* driver_symbol(const char* name);
/// Throws an `Error` that names the action, unless the call succeeded.
void check(CUresult status, std::string_view action);

}  // namespace gpubench::driver
