#pragma once

#include "core/files.hpp"
#include "core/text.hpp"

namespace gpubench::compile {

/// Splits a command line as a POSIX shell would, with no expansion.
Strings shell_words(std::string_view line);
/// The flags with which a project compiles a file, from its `compile_commands.json`, without those
/// that choose outputs and targets. A header takes the flags of the nearest file that is listed.
Strings project_flags(const fs::path& database, const fs::path& source, bool for_nvcc);

}  // namespace gpubench::compile
