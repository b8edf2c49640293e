#pragma once

#include <span>

#include "worker/runnable.hpp"

// Starting and stopping a counter pass takes far longer than the work in it. So cases that cannot
// affect each other are set up side by side, and each gets a range of its own in the same passes.

namespace gpubench::worker {

/// How many tasks at the front can share their passes; at least 1.
std::size_t count_sharing(std::span<const Task> tasks, const DeviceInfo& device);

/// Does such tasks. A fault becomes the result of the first, and the others then get none.
std::vector<TaskResult> count_together(Device& device, std::span<const Task> tasks);

}  // namespace gpubench::worker
