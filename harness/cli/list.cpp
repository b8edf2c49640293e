#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "run/baselines.hpp"
#include "run/shards.hpp"

namespace gpubench::cli {

ExitCode list_command(const Options& options) {
  const Output output(options);
  const auto wanted = options.spec_options();
  auto specs = spec::load(wanted, nullptr);
  for (const auto& note : specs.notes) StatusLine().note(note);
  if (wanted.shard) run::keep_shard(specs, *wanted.shard, true);
  output.finish(report::list_cases(specs.suites, [&] { return run::gone_cases(specs, wanted); }));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
