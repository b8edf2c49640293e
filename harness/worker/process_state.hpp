#pragma once

#include <set>
#include <string>

namespace gpubench::worker {

/// The settings of this process that code can change and that would change later code's time: the
/// floating-point mode, the cores, the priority, the folder and the environment.
std::string process_state();

/// The files of the libraries that are loaded.
std::set<std::string> loaded_libraries();

}  // namespace gpubench::worker
