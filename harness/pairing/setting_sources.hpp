#pragma once

#include "pairing/cmake_cache.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// The baseline revision is configured with the settings of the user's build folder, which would
/// hide a change to the preset, script or initial cache that gave them. A cache does not say which
/// did, so this throws an `InputError` if one that may have done differs between the revisions.
void require_same_setting_sources(const CmakeCache& cache, const Relocation& relocation,
                                  const CmakeFiles& ours, const CmakeFiles& theirs);

}  // namespace gpubench::pairing
