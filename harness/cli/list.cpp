#include "baseline/baselines.hpp"
#include "baseline/shards.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"

namespace gpubench::cli {

ExitCode list_command(const SpecOptions& options) {
  const Output output(options);
  const auto wanted = options.spec_options();
  auto specs = spec::load(wanted, nullptr);
  for (const auto& note : specs.notes) StatusLine().note(note);
  if (wanted.shard) baseline::keep_shard(specs, *wanted.shard, true);
  output.finish(
      report::list_cases(specs.suites, [&] { return baseline::gone_cases(specs, wanted); }));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
