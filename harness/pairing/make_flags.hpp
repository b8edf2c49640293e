#pragma once

#include "util/files.hpp"

namespace gpubench::pairing {

/// The compiler flags that a makefile gives to all its targets, or a `setup.py` to its only
/// extension module, without warnings. The text serves only to be compared.
std::string code_flags_in(const fs::path& file);

}  // namespace gpubench::pairing
