#pragma once

#include <map>
#include <set>

#include "util/files.hpp"

namespace gpubench {

/// Knows the programs and libraries that a CMake build no longer makes, as their target has been
/// renamed, moved or given another type. No build deletes or updates such a file.
class Leftovers {
 public:
  bool include(const fs::path& file);

 private:
  struct Build {
    std::set<fs::path> outputs;  ///< Of today's rules.
    /// By target, when its newest object was compiled; the latest time of all for one that is gone.
    std::map<std::string, fs::file_time_type> compiled;
  };

  static Build read_build(const fs::path& folder);

  std::map<fs::path, Build> builds_;
};

}  // namespace gpubench
