#pragma once

#include <span>

#include "model/results.hpp"
#include "util/diagnostics.hpp"
#include "util/error.hpp"

namespace gpubench::report {

/// A format that `--report` takes.
enum class Format {
  json,
  csv,
  markdown,
  html,
  junit,
  openmetrics,
  ctest,
  github,
  gbench,
  bencher,
  action_benchmark,
  perfetto
};
constexpr auto enum_names(Format) {
  return std::array{"json",
                    "csv",
                    "markdown",
                    "html",
                    "junit",
                    "openmetrics",
                    "ctest",
                    "github",
                    "gbench",
                    "bencher",
                    "github-action-benchmark",
                    "perfetto"};
}

/// One run for each device.
using Runs = std::span<const Results>;

/// Results in a format.
std::string render(const Runs& runs, Format format);
/// Markdown of at most so many bytes; the best cases are left out first.
std::string to_markdown(const Runs& runs, std::size_t most_bytes);
/// GitHub's annotations for the faults of a spec.
std::string to_annotations(const std::vector<SpecError>& faults);
/// Text that a GitHub runner cannot take for a workflow command.
std::string without_workflow_commands(std::string_view text);
/// How all runs together end.
ExitCode exit_code_of(const Runs& runs);

}  // namespace gpubench::report
