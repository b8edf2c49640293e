#pragma once

#include <map>

#include "util/regex.hpp"

namespace gpubench::pairing {

/// Each name and value that a pattern's first two groups match, outside `#` comments. Its third
/// group is the rest of the line. Only the lines that hold one of the `signs` are searched.
std::multimap<std::string, std::string> pairs_in(const std::string& text, const Regex& pattern,
                                                 const Strings& signs);

}  // namespace gpubench::pairing
