#pragma once

#include "store/cmake_presets.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {

/// Values by the name of a cache variable.
using Definitions = store::CmakePresets::mapped_type;

/// A place in a script or a workflow that gives CMake its settings.
struct CmakeCall {
  fs::path file;
  /// With those that `--preset`, `--toolchain`, `-G`, `-A` and `-B` stand for.
  Definitions definitions;
  /// If not, it is a list of options or a variable of the environment, which some call may use.
  bool is_whole = false;
  /// Its job, or else its file, has "bench" or "perf" in its name or its text.
  bool is_for_benchmarks = false;
};

/// Those of a tree's files, other than its CMake files, documents and build folders. They are found
/// by their words, whatever the language, and no variable is expanded.
std::vector<CmakeCall> cmake_calls_in(const fs::path& tree, const store::CmakePresets& presets);

}  // namespace gpubench::pairing
