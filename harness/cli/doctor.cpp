#include "commands/doctor.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode doctor_command(const MachineOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto checkups = commands::examine_machine(options.device_choice(), status);
  status.clear();
  output.finish(report::list_checkups(checkups, output_style()));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
