#pragma once

#include "model/profile.hpp"
#include "model/trace.hpp"

namespace gpubench::profiling {

/// What the engines gave for one kernel.
struct Gathered {
  const KernelGroup* kernel;
  std::vector<Instruction> instructions;
  std::string cubin;  ///< The path of its file; empty if CUPTI did not show the module.
};

/// The kernel and the functions that it calls, line by line. The toolkit's own functions and child
/// kernels are only named.
KernelListing listing_of(const Gathered& gathered);

}  // namespace gpubench::profiling
