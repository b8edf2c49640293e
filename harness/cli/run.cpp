#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "judge/exit_code.hpp"
#include "process/interrupt.hpp"
#include "run/session.hpp"

namespace gpubench::cli {

ExitCode run_command(const Options& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto session = output.open_session(judge::Purpose::verdict, status);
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
