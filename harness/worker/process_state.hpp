#pragma once

#include <string>

namespace gpubench::worker {

/// The settings of this process that code can change and that would change later code's time: the
/// floating-point mode, the cores, the priority, the folder and the environment.
std::string process_state();

}  // namespace gpubench::worker
