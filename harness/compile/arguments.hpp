#pragma once

#include "compile/cubin.hpp"
#include "model/user_code.hpp"

namespace gpubench::compile {

/// A launch's arguments in the types of a kernel's parameters, and the faults of those that do not
/// fit.
struct BoundArguments {
  std::vector<BoundArgument> values;
  std::vector<SpecError> faults;
};

/// Where the types are not known, numbers are taken as they were written.
BoundArguments bind_arguments(const Launch& launch, const KernelImage& kernel,
                              const std::vector<Buffer>& buffers);
/// Throws a `SpecError` if the launch is more than the kernel or the architecture allows.
void check_launch_limits(const Launch& launch, const KernelImage& kernel, int cc);

}  // namespace gpubench::compile
