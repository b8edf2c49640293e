#pragma once

#include "kinds/kind.hpp"

namespace gpubench::kinds {

/// The workload that runs a program with the tracer injected.
std::shared_ptr<const Workload> command_workload(CommandLine command);

/// A case that runs a program from the command line, for as long as that takes.
Case case_of_command(const Strings& argv);

}  // namespace gpubench::kinds
