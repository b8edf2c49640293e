#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"
#include "report/ranking.hpp"

namespace gpubench::cli {

ExitCode rank_command(const RankOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  measure::Aim aim(judge::Purpose::ranking);
  aim.rank_by = {words_of(options.by), options.threshold_pct()};
  StatusLine status;
  const auto session =
      output.open(options.spec_options(), options.device_choice(), aim, {}, status);
  output.begin(session->header(), session->why_no_gpu());
  const auto results = output.measure(*session);
  status.clear();
  output.save(results);
  const auto rankings = judge::rank_cases(results, aim.rank_by);
  const auto listing = report::list_rankings(rankings, results, output_style());
  output.finish(listing);
  Output::add_to_step_summary(listing.on_demand.at(report::Format::markdown));
  return judge::lacks_a_winner(rankings) ? ExitCode::not_measured : ExitCode::passed;
}

}  // namespace gpubench::cli
