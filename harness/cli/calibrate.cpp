#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "commands/session.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode calibrate_command(const MeasureOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto results = output.guarded([&](const auto& before_work) {
    commands::Session session(options.spec_options(), options.device_choice(),
                              judge::Purpose::calibration, {}, status, before_work);
    output.begin(session.header(), session.why_no_gpu());
    return session.measure();
  });
  status.clear();
  output.finish(report::list_calibration(judge::calibrate(results), output_style()));
  return std::ranges::any_of(results.cases, is_failure, &CaseResult::status)
             ? ExitCode::not_measured
             : ExitCode::passed;
}

}  // namespace gpubench::cli
