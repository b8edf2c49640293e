#pragma once

#include "measure/runner.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// Throws an `InputError` if the other side's calls open, by a relative path, one of the `removed`
/// files of today's tree. Without it they could take a slow fallback, and so hide a regression.
///
/// No watch sees a file that is not there. So the calls run once more, untimed, in a copy of the
/// working directory that is made of links and has empty files in those places.
void refuse_removed_files(const Strings& removed, const Relocation& relocation, Job calls,
                          measure::Runner& runner);

}  // namespace gpubench::pairing
