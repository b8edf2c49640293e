#pragma once

#include <fmt/core.h>

#include "spec/kinds.hpp"
#include "workload/workload.hpp"

// What the folder of any kind starts from.

namespace gpubench::kinds {

using spec::Node;
using spec::Number;
using spec::Scope;
using spec::Value;

/// Whether the case is being read for a device that cannot run CUDA code.
inline bool lacks_a_gpu(const Scope& scope) {
  return scope.device() != nullptr && !scope.device()->can().run_kernels;
}

}  // namespace gpubench::kinds
