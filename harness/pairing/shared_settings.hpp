#pragma once

#include "model/results.hpp"
#include "pairing/tracked_sources.hpp"
#include "util/relocation.hpp"

// Changes that both revisions of a pair get, as they take effect before gpubench starts. Each is a
// product that is behind.

namespace gpubench::pairing {

/// A variable of our environment to which a script or a workflow has given a new value.
std::vector<Product> changed_variables(const TrackedSources& sources, const Relocation& relocation);

/// The entry points of a project that loads some itself, which come from its one install.
std::vector<Product> changed_entry_points(const TrackedSources& sources,
                                          const Relocation& relocation);

}  // namespace gpubench::pairing
