#pragma once

#include <string>

namespace gpubench::worker::cuda {

/// The current context with its limits, cache configuration and memory pool, and the attributes of
/// the streams that all cases share. The text serves only to be compared.
std::string context_state();

}  // namespace gpubench::worker::cuda
