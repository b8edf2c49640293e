#include "commands/exec.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode exec_command(const MeasureOptions& options) {
  const process::DeferInterrupts defer;
  StatusLine status;
  const auto plain =
      commands::prepare_plain_run(options.spec_options(), options.device_choice(), status);
  status.clear();
  for (const auto& note : plain.notes) print_error(printable(note) + "\n");
  process::check_interrupt();
  commands::become_worker(plain);
}

}  // namespace gpubench::cli
