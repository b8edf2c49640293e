#pragma once

#include <array>
#include <map>

#include "model/user_code.hpp"
#include "util/files.hpp"

// Where the compilers are, and where they look.

namespace gpubench::compile {

/// Empty if there is no toolkit.
fs::path toolkit();
fs::path toolkit_headers();
bool takes_line_info();

/// These two throw an `Error` if there is none.
std::string nvcc();
std::string cpp_compiler(const Sources& sources);
/// Asks the compiler, whose name says nothing if it is a wrapper.
bool is_clang(const std::string& compiler, const fs::path& folder);

/// The environment variables with folders in which a compiler looks.
inline constexpr std::array search_path_variables{"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};

/// The other side of a pair looks in its own tree first, where it may have a header that is gone
/// from ours.
std::map<std::string, std::string> search_paths(const Sources& sources);

}  // namespace gpubench::compile
