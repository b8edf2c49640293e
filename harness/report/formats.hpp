#pragma once

#include <span>

#include "core/results.hpp"

namespace gpubench::report {

/// A format that `--report` takes.
enum class Format { json, csv, perfetto };
constexpr auto enum_names(Format) { return std::array{"json", "csv", "perfetto"}; }

/// One run for each device.
using Runs = std::span<const Results>;

/// Results in a format.
std::string render(const Runs& runs, Format format);

}  // namespace gpubench::report
