#pragma once

#include "model/work_done.hpp"
#include "worker/instance.hpp"

namespace gpubench::worker {

/// Runs the operation once, and compares a sample of each output before and after.
WorkDone sample_work(Instance& instance);

}  // namespace gpubench::worker
