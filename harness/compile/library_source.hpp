#pragma once

#include <map>

#include "model/library_abi.hpp"
#include "model/user_code.hpp"

namespace gpubench::compile {

/// The C++ of a spec that goes into one library.
struct LibraryParts {
  std::string setup;
  std::map<Hook, std::string> code;
  std::map<Hook, std::string> returns;
  bool symbols = false;  ///< Whether its sources hold the variables that buffers name.
};

/// The C++ that follows the user's sources in a library. Values that need not be constants are
/// passed at run time, so that all cases of a bench can share one build.
std::string library_source(const LibraryParts& parts, const UserCode& workload, bool on_gpu);

}  // namespace gpubench::compile
