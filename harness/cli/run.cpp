#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "commands/session.hpp"
#include "judge/exit_code.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode run_command(const RunOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  measure::Aim aim;
  aim.only_changed = options.only_changed;
  aim.find_lines = true;
  auto specs = options.spec_options();
  specs.only_missing = options.only_missing;
  const auto session = output.open(specs, options.device_choice(), aim,
                                   {options.against, options.against_sets}, status);
  output.begin(session->header(), session->why_no_gpu());
  auto results = output.measure(*session);
  status.clear();
  const auto code = output.finish(results);
  // CTest shows a test as skipped by its exit code alone.
  return code == ExitCode::passed && !options.only_case.empty() && !judge::measured_any(results)
             ? ExitCode::no_gpu
             : code;
}

}  // namespace gpubench::cli
