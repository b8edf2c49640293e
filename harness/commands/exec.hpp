#pragma once

#include "measure/workers.hpp"
#include "model/command_line.hpp"
#include "spec/load.hpp"

namespace gpubench::commands {

/// Cases that are built, and ready to be run once each.
struct PlainRun {
  std::string selector;
  std::string gpu;  ///< That a command is confined to.
  Job job;
  std::optional<CommandLine> command;  ///< In place of the job.
  Strings notes;
};

/// Builds the selected cases; one that does not build is an `Error`.
PlainRun prepare_plain_run(const spec::Options& options, const measure::DeviceChoice& choice,
                           measure::Progress& progress);
/// Replaces this process with a worker or the command, so that a tool which wraps it need not
/// follow children.
[[noreturn]] void become_worker(const PlainRun& run);

}  // namespace gpubench::commands
