#pragma once

#include "process/child.hpp"

namespace gpubench::process {

/// The worker program, found beside this one.
fs::path worker_program();

/// The end of what a child printed, to follow a reason.
std::string last_words(const Child& child);

}  // namespace gpubench::process
