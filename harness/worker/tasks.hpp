#pragma once

#include "core/job.hpp"
#include "worker/device.hpp"

namespace gpubench::worker {

/// Does one task; a fault of the case becomes its status.
TaskResult run_task(Device& device, JobKind kind, const Task& task);

}  // namespace gpubench::worker
