#pragma once

#include "cli/options.hpp"
#include "core/error.hpp"

// One function for each command; `grammar/commands.cpp` says what each does.

namespace gpubench::cli {

ExitCode run_command(const Options& options);
ExitCode compare_command(const Options& options);
ExitCode calibrate_command(const Options& options);
ExitCode check_command(const Options& options);
ExitCode init_command(const Options& options);
ExitCode exec_command(const Options& options);
ExitCode metrics_command(const Options& options);
ExitCode doctor_command(const Options& options);
ExitCode profile_command(const Options& options);
ExitCode monitor_command(const Options& options);
ExitCode report_command(const Options& options);
ExitCode history_command(const Options& options);
ExitCode bisect_command(const Options& options);
ExitCode list_command(const Options& options);
ExitCode baseline_update_command(const Options& options);
ExitCode baseline_list_command(const Options& options);
ExitCode baseline_show_command(const Options& options);
ExitCode baseline_prune_command(const Options& options);

/// Parses the command line and runs the command that it names.
ExitCode dispatch(int argc, const char* const* argv);

}  // namespace gpubench::cli
