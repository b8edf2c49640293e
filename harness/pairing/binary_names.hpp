#pragma once

#include <set>

#include "util/files.hpp"
#include "util/text.hpp"

// The names by which a library or program can be traced to its sources.

namespace gpubench::pairing {

/// Whether a file that starts so is an object, a library or a program.
bool is_binary(std::string_view bytes);

/// By its name, which may go on with a version.
inline bool is_shared_library(const fs::path& file) {
  return mentions(file.filename().string() + ".", ".so.");
}

inline bool is_binary_file(const fs::path& file) { return is_binary(first_bytes(file)); }

/// The names of the files that the symbol table says were compiled into a binary.
std::set<std::string> compiled_files(const fs::path& binary);

/// The names of the source files that symbols, debug information and messages of a binary hold.
std::set<std::string> source_names_in(std::string_view bytes);

/// The functions that a library gives to others, without their scopes. Stripping leaves these.
std::set<std::string> exported_functions(const fs::path& library);

/// With those of the symbol table, which also has a program's.
std::set<std::string> global_functions(const fs::path& binary);

/// With the local ones too.
std::set<std::string> all_functions(const fs::path& binary);

/// The names of the functions that some C++ seems to define.
std::set<std::string> defined_functions(std::string_view code);

}  // namespace gpubench::pairing
