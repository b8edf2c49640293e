#include "commands/check.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {
namespace {

/// The targets as runs that end as the check does, which a bad counter alone would not make them.
std::vector<Results> as_runs(const commands::Checked& checked, const Policy& policy) {
  auto runs = checked.targets;
  for (auto& run : runs) {
    run.policy = policy;
    for (auto& result : run.cases) {
      if (checked.code != ExitCode::bad_input || result.counter_problems.empty()) continue;
      result.status = Status::failed;
      result.reason = result.counter_problems[0].message;
      result.verdict.reset();
    }
  }
  return runs;
}

}  // namespace

ExitCode check_command(const CheckOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto checked = output.guarded([&](const auto& before_work) {
    return commands::check_specs(options.spec_options(), options.cc(), options.device_choice(),
                                 options.policy(), status, before_work);
  });
  status.clear();
  output.finish(report::list_checks(checked.targets, checked.code, output_style()));
  if (checked.code != ExitCode::passed) output.tell_github(as_runs(checked, options.policy()));
  return checked.code;
}

}  // namespace gpubench::cli
