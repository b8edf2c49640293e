#pragma once

#include "compile/builder.hpp"

namespace gpubench::run {

/// Builds cases, of which some may be another tree's. Throws an `InputError` if one of those would
/// compile, link, run or overwrite anything that was made from today's sources; where that can be
/// told beforehand, its `build` command is not run.
std::vector<compile::Built> build_sides(const std::vector<Case*>& cases, const DeviceInfo& device,
                                        compile::Aim aim,
                                        const std::function<void(const std::string&)>& announce);

}  // namespace gpubench::run
