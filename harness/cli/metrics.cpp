#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "commands/catalogue.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode metrics_command(const MetricsOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  measure::Progress quiet;
  const auto found = commands::query_metrics(
      {join(options.words, " "), options.chip, options.list_sets}, options.device_choice(), quiet);
  output.finish(report::list_metrics(found, output_style()));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
