#pragma once

#include <set>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {

/// The compiler flags that a makefile gives to all its targets, to a binary or to the objects of
/// its units, or a `setup.py` to its only extension module, without warnings. The text serves only
/// to be compared.
std::string code_flags_in(const fs::path& file, const fs::path& binary,
                          const std::set<fs::path>& units);

/// Likewise, those that a command spells out.
std::string code_flags_of_command(const Strings& command);

/// The names in a makefile's `include` lines.
Strings included_makefiles(const std::string& makefile);

/// What decides whether the text of some makefiles has the sources with these stems built.
std::string choice_of_sources(const std::string& makefiles, const Strings& stems);

}  // namespace gpubench::pairing
