#pragma once

#include <string>

#include "util/files.hpp"

namespace gpubench::process {

/// Takes a lock that all users of this machine share, or returns an empty descriptor if it is held.
/// It is a name in the kernel and no file, so it dies with its holder and leaves nothing behind.
Descriptor try_lock(const std::string& name);

}  // namespace gpubench::process
