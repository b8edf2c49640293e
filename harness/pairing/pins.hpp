#pragma once

#include "model/results.hpp"
#include "pairing/tracked_sources.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// The versions that a tree's requirements and lock files give Python packages. A pin is behind if
/// a case ran another version, or if it has changed and the other side of a pair ran the same one.
class Pins {
 public:
  Pins(const fs::path& tree, const Relocation& relocation);

  /// A product for each of a case's frameworks that is pinned. Both texts are as a Python task
  /// reports them.
  std::vector<Product> of_frameworks(const std::string& frameworks,
                                     const std::string& of_other_side) const;
  /// The same for the other packages that the project imports. It gets the site-packages folders
  /// of each side.
  std::vector<Product> of_packages(const Strings& folders, const Strings& of_other_side,
                                   const TrackedSources& sources) const;

 private:
  using Versions = std::map<std::string, std::set<std::string>>;

  Product examine(const std::string& name, const std::string& version, bool is_shared) const;

  Versions ours_;
  Versions theirs_;
};

}  // namespace gpubench::pairing
