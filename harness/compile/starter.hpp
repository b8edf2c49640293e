#pragma once

#include <functional>

#include "model/device_info.hpp"
#include "model/user_code.hpp"

namespace gpubench::compile {

/// A spec with a bench for each kernel of one source file, in which every guess is marked. Its
/// paths are relative to the sources' folder.
std::string starter_spec(const Sources& sources, const DeviceInfo& device,
                         const std::function<void(const std::string&)>& announce);

}  // namespace gpubench::compile
