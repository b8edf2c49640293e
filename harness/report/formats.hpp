#pragma once

#include <string>

#include "core/results.hpp"

namespace gpubench::report {

/// A format that `--report` takes.
enum class Format { json };
constexpr auto enum_names(Format) { return std::array{"json"}; }

/// Results in a format.
std::string render(const Results& run, Format format);

}  // namespace gpubench::report
