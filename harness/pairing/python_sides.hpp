#pragma once

#include "model/case.hpp"
#include "util/files.hpp"

// Python finds its code through an environment that both revisions share.

namespace gpubench::pairing {

/// Throws an `InputError` if the baseline revision's `build` would install into that environment.
void refuse_shared_install(const Case& old);

/// The files, with the cached bytecode that Python opens in place of any of them.
Strings with_bytecode(Strings files);

/// The source of a file of cached bytecode; any other file itself.
fs::path source_of_bytecode(const fs::path& file);

}  // namespace gpubench::pairing
