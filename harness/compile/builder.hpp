#pragma once

#include <functional>

#include "compile/cache.hpp"
#include "core/results.hpp"

namespace gpubench::compile {

/// What building did for one case.
struct Built {
  std::string failure;  ///< Why it cannot run; empty if it can.
  Code code;
  std::set<Inputs> inputs;
};

/// Why cases are built. To check them with no GPU, plain C++ is built as the host device would run
/// it, which needs no toolkit.
enum class Aim { run, check };

/// Runs the cases' `build` commands, compiles their code in parallel, and fills in the built
/// members of their workloads. A file that does not build fails its own cases; a launch that does
/// not fit its kernel is an `InputError`. `announce` hears of each command that really runs.
std::vector<Built> build_cases(const std::vector<Case*>& cases, const DeviceInfo& device, Aim aim,
                               const std::function<void(const std::string&)>& announce);

}  // namespace gpubench::compile
