#pragma once

#include <set>

#include "worker/runnable.hpp"

namespace gpubench::worker {

using ThreadIds = std::set<int>;

/// The threads that this process has now.
ThreadIds own_threads();

/// The CPU time of the work that one operation leaves to another thread, where no timer sees it; 0
/// if there is none. The `earlier` threads are not the operation's.
double left_behind_ns(Runnable& runnable, const ThreadIds& earlier);

}  // namespace gpubench::worker
