#include "commands/bisect.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode bisect_command(const BisectOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto found = output.guarded([&](const auto& before_work) {
    return commands::bisect(options.spec_options(), options.good, options.bad,
                            options.device_choice(), status, before_work);
  });
  status.clear();
  output.finish(report::list_bisection(found, output_style()));
  return found.suspects.size() == 1 ? ExitCode::passed : ExitCode::not_judged;
}

}  // namespace gpubench::cli
