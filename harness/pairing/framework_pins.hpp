#pragma once

#include "model/results.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// A product for each of a case's `frameworks` of which the tree's requirements pin a version. It
/// is behind if the case ran another, or if the pin has changed and the other side of a pair ran
/// the same. Both texts are as a Python task reports them.
std::vector<Product> pinned_frameworks(const fs::path& tree, const Relocation& relocation,
                                       const std::string& frameworks,
                                       const std::string& of_other_side);

}  // namespace gpubench::pairing
