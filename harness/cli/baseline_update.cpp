#include <fmt/core.h>

#include <algorithm>

#include "baseline/baselines.hpp"
#include "baseline/earlier_runs.hpp"
#include "baseline/renames.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "commands/session.hpp"
#include "measure/workers.hpp"
#include "process/interrupt.hpp"
#include "report/baselines.hpp"

namespace gpubench::cli {
namespace {

judge::UpdateChoice choice_of(const UpdateOptions& options) {
  return {options.all, parse_words<Outcome>("--only", options.only)};
}

std::vector<BaselineEdit> measure_and_store(const UpdateOptions& options, const Output& output) {
  const auto choice = choice_of(options);
  StatusLine status;
  const auto opened = output.open(options.spec_options(), options.device_choice(),
                                  judge::Purpose::baseline, {}, status);
  auto& session = *opened;
  if (contains(choice.only, Outcome::stale)) session.look_for_stale();
  baseline::check_baselines_writable(session.specs().suites, session.header().device);
  baseline::check_renames(session.specs(), options.spec_options(), session.header().device.key);
  output.begin(session.header(), session.why_no_gpu());
  const auto results = output.measure(session);
  status.clear();
  print_error(report::counter_problems(results, {}) + "\n");
  output.save(results);
  return baseline::update_baselines(session.specs(), options.spec_options(), results, choice);
}

/// A file that names no GPU is taken to be from the device that a run would use here.
DeviceInfo device_of_import(const measure::DeviceChoice& choice,
                            const std::optional<DeviceInfo>& named) {
  if (named && choice.selector == "auto") return *named;
  StatusLine status;
  measure::Workers workers(choice, status);
  workers.finish();
  const auto& device = workers.device();
  if (named && device.kind == DeviceKind::cuda && device.key != named->key)
    throw InputError(fmt::format("--from: the results are from {}, and --device names {}",
                                 named->name, device.name));
  return device;
}

std::vector<BaselineEdit> store_earlier_runs(const UpdateOptions& options) {
  const auto choice = choice_of(options);
  auto wanted = options.spec_options();
  const auto specs = spec::load(wanted, nullptr);
  auto runs = baseline::read_earlier_runs(options.from, specs, [&](const auto& device) {
    return device_of_import(options.device_choice(), device);
  });
  wanted.discovered = baseline::measured_parts(specs, runs);
  const auto named = spec::load(wanted, nullptr);
  std::vector<BaselineEdit> edits;
  for (const auto& results : baseline::runs_to_store(std::move(runs), named)) {
    append(edits, baseline::update_baselines(named, wanted, results, choice));
  }
  return edits;
}

}  // namespace

ExitCode baseline_update_command(const UpdateOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options, options.from);
  const auto edits =
      options.from.empty() ? measure_and_store(options, output) : store_earlier_runs(options);
  output.finish(report::list_edits(edits, output_style()));
  const bool refused =
      std::ranges::count(edits, BaselineEdit::Action::refused, &BaselineEdit::action) > 0;
  return refused ? ExitCode::not_measured : ExitCode::passed;
}

}  // namespace gpubench::cli
