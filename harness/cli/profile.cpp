#include "run/profile.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode profile_command(const Options& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  auto results = output.guarded([&] {
    return run::profile(options.spec_options(), options.profile_request(), options.device_choice(),
                        status);
  });
  status.clear();
  output.begin(results, "");
  return output.finish(results);
}

}  // namespace gpubench::cli
