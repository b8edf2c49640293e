#pragma once

#include "compile/cache.hpp"
#include "model/device_info.hpp"
#include "model/user_code.hpp"
#include "util/error.hpp"

namespace gpubench::compile {

/// What the compiler wrote, without its notes on resources.
std::string compiler_errors(const Product& product);
/// Throws an `Error` with the compiler's words unless the product was built.
void require(const Product& product, const Unit& unit);

/// The kernels behind a program's launches.
struct BoundKernels {
  BuiltProgram program;
  std::vector<KernelImage> kernels;  ///< One for each launch.
  std::string compiler;
  std::vector<SpecError> faults;  ///< Of arguments; others are thrown.
  Strings notes;
};

/// Builds a program's launches, finds their kernels and symbols, and converts their arguments.
BoundKernels bind_kernels(const Program& program, const std::vector<Buffer>& buffers,
                          const DeviceInfo& device, Cache& cache);
/// The kernel that the compiler took a probed name for, with the real types of its parameters.
KernelImage probed_kernel(const Cubin& cubin, std::size_t index);

}  // namespace gpubench::compile
