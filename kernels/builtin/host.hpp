#pragma once

#include <vector>

#include "model/builtin.hpp"

namespace gpubench::builtin {

/// Runs one operation on the calling thread, over the buffers that the catalog lists.
void run_on_host(const Builtin& builtin, const std::vector<void*>& buffers);

}  // namespace gpubench::builtin
