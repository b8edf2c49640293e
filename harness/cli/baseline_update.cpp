#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"
#include "report/baselines.hpp"
#include "run/baselines.hpp"
#include "run/session.hpp"

namespace gpubench::cli {
namespace {

std::vector<BaselineEdit> measure_and_store(const Options& options, const Output& output) {
  const auto choice = options.update_choice();
  StatusLine status;
  const auto opened = output.open_session(judge::Purpose::baseline, status);
  auto& session = *opened;
  run::check_baselines_writable(session.specs().suites, session.header().device);
  output.begin(session.header(), session.why_no_gpu());
  const auto results = output.measure(session);
  status.clear();
  print_error(report::counter_problems(results, {}) + "\n");
  output.save(results);
  return run::update_baselines(session.specs().suites, results, choice);
}

std::vector<BaselineEdit> store_earlier_runs(const Options& options) {
  const auto choice = options.update_choice();
  const auto suites = spec::load(options.spec_options(), nullptr).suites;
  std::vector<BaselineEdit> edits;
  for (const auto& results : run::read_earlier_runs(options.from, suites)) {
    append(edits, run::update_baselines(suites, results, choice));
  }
  return edits;
}

}  // namespace

ExitCode baseline_update_command(const Options& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  const auto edits =
      options.from.empty() ? measure_and_store(options, output) : store_earlier_runs(options);
  output.finish(report::list_edits(edits, output_style()));
  const bool refused =
      std::ranges::count(edits, BaselineEdit::Action::refused, &BaselineEdit::action) > 0;
  return refused ? ExitCode::not_measured : ExitCode::passed;
}

}  // namespace gpubench::cli
