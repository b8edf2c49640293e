#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"
#include "run/session.hpp"

namespace gpubench::cli {

ExitCode run_command(const Options& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  run::Session session(options.spec_options(), options.device_choice(), judge::Purpose::verdict,
                       options.against, status);
  output.begin(session.header(), session.why_no_gpu());
  auto results = session.measure();
  status.clear();
  return output.finish(results);
}

}  // namespace gpubench::cli
