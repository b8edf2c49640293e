#pragma once

#include "util/files.hpp"

namespace gpubench::pairing {

/// A CMake cache keeps an option's value when its default changes, so the change is never built.
/// This notes in a build folder which options have their defaults, and throws an `InputError` if
/// one of those has since been left behind.
void require_todays_defaults(const fs::path& build_dir);

}  // namespace gpubench::pairing
