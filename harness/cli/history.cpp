#include "report/history.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "judge/imported_ids.hpp"
#include "judge/merge.hpp"
#include "store/result_sets.hpp"

namespace gpubench::cli {

ExitCode history_command(const ResultsOptions& options) {
  const Output output(options);
  const double least_pct = options.threshold_pct().value_or(1);
  judge::History history;
  // Our own runs are taken one at a time, as there may be thousands.
  std::vector<judge::NamedRun> imported;
  store::for_each_run(options.results, store::Copies::kept,
                      [&](const std::string& file, Results run) {
                        output.protect(file);
                        if (run.imported.empty()) return history.add(file, run);
                        imported.emplace_back(file, std::move(run));
                      });
  judge::tell_programs_apart({judge::runs_of(imported)}, true);
  for (const auto& [file, run] : imported) history.add(file, run);
  const auto trends = history.trends({options.filters}, least_pct);
  if (trends.empty())
    throw InputError(options.filters.empty() ? "the results hold no times"
                                             : "--filter matches no case of the results");
  output.finish(report::list_trends(trends, output_style()));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
