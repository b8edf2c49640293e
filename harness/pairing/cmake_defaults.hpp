#pragma once

#include <set>

#include "pairing/cmake_cache.hpp"
#include "pairing/cmake_files.hpp"

namespace gpubench::pairing {

/// Where the entries of a build folder's cache come from. One that is in neither set was not
/// reached.
struct EntryOrigins {
  std::set<std::string> defaults;  ///< The project gives these by itself.
  std::set<std::string> settings;  ///< The user gave these.
};

/// A cache does not tell them apart, so a copy of the tree is configured afresh.
EntryOrigins origins_of_entries(const fs::path& build_dir, const fs::path& tree,
                                const CmakeFiles& files);

}  // namespace gpubench::pairing
