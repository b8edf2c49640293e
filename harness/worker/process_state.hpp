#pragma once

#include <set>
#include <string>

namespace gpubench::worker {

/// The settings of this process that code can change and that would change later code's time: the
/// floating-point mode, the cores, the priority, the folder and the environment.
std::string process_state();

/// How long this thread has been ready to run and without a core.
double waited_ns();

/// The files of the libraries that are loaded.
std::set<std::string> loaded_libraries();

}  // namespace gpubench::worker
