#pragma once

#include "compile/cubin.hpp"
#include "core/workload.hpp"

namespace gpubench::compile {

/// Checks a launch's arguments against a kernel's parameters and converts them to their types.
/// Returns the faults. Where the types are not known, numbers are taken as they were written.
std::vector<SpecError> bind_arguments(Launch& launch, const KernelImage& kernel,
                                      const std::vector<Buffer>& buffers);
/// Throws a `SpecError` if the launch is more than the kernel or the architecture allows.
void check_launch_limits(const Launch& launch, const KernelImage& kernel, int cc);

}  // namespace gpubench::compile
