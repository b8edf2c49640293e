#pragma once

#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::store {

/// One entry of a `compile_commands.json`.
struct CompileCommand {
  std::string directory;
  std::string file;
  std::string command;  ///< As a shell would take it; or else:
  Strings arguments;
};

/// Reads a compilation database, or throws an `InputError`.
std::vector<CompileCommand> read_compile_commands(const fs::path& path);

}  // namespace gpubench::store
