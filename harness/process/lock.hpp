#pragma once

#include <functional>
#include <string>

#include "util/files.hpp"

namespace gpubench::process {

/// Takes a lock that all users of this machine share, or returns an empty descriptor if it is held.
/// It is a name in the kernel and no file, so it dies with its holder and leaves nothing behind.
Descriptor try_lock(const std::string& name);

/// Takes that lock after those who asked for it earlier. `wait` is called each time that it cannot
/// move up, and should sleep.
Descriptor queue_for_lock(const std::string& name, const std::function<void()>& wait);

}  // namespace gpubench::process
