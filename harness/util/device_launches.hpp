#pragma once

#include <string_view>

#include "util/text.hpp"

namespace gpubench {

/// The symbols of a cubin's kernels that can launch a child kernel or a graph. CUPTI gives no
/// record of such work, and ends the parent's record without waiting for it.
Strings kernels_with_device_launches(std::string_view cubin);

}  // namespace gpubench
