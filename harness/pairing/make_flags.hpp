#pragma once

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {

/// The compiler flags that a makefile gives to all its targets, or a `setup.py` to its only
/// extension module, without warnings. The text serves only to be compared.
std::string code_flags_in(const fs::path& file);

/// What decides whether the text of some makefiles has the sources with these stems built.
std::string choice_of_sources(const std::string& makefiles, const Strings& stems);

}  // namespace gpubench::pairing
