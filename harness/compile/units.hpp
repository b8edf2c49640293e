#pragma once

#include "compile/cache.hpp"
#include "model/device_info.hpp"
#include "model/user_code.hpp"

// The compiler runs that a workload needs. These throw `Error` if a compiler or file is missing.

namespace gpubench::compile {

/// The pseudo-file in which the compiler places faults of a kernel's name.
inline constexpr const char* kernel_name_file = "kernel";
/// The start of the names that are generated into a cubin.
inline constexpr std::string_view generated_prefix = "gpubench_";

/// The name of the table that holds, for a probed name, its kernel and one of the same parameters.
std::string probe_table(std::size_t index);
/// The device code of some sources. Each of `probes` is a kernel's name for the compiler to
/// resolve, which instantiates it if it is a template.
Unit cubin_unit(const Sources& sources, const Strings& probes, const DeviceInfo& device);
/// The shared library of some sources, followed by generated C++.
Unit library_unit(const Sources& sources, const std::string& generated, const DeviceInfo& device);

}  // namespace gpubench::compile
