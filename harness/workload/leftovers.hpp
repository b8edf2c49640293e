#pragma once

#include <map>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench {

/// Knows the programs and libraries of CMake targets that have been renamed or removed. No build
/// deletes or updates such a file.
class Leftovers {
 public:
  bool include(const fs::path& file);

 private:
  std::map<fs::path, Strings> former_targets_;  ///< By build folder.
};

}  // namespace gpubench
