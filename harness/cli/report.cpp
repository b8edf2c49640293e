#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "judge/merge.hpp"
#include "store/result_sets.hpp"

namespace gpubench::cli {

ExitCode report_command(const Options& options) {
  const Output output(options);
  auto parts = store::read_runs(options.results, store::Copies::kept);
  for (const auto& [file, run] : parts) output.protect(file);
  auto runs = judge::merge_parts(std::move(parts));
  for (auto& run : runs) {
    // Where the report is made has no say; only flags replace the run's own policy.
    auto& policy = run.policy ? *run.policy : run.policy.emplace();
    policy.ci = options.ci.value_or(policy.ci);
    for (const auto kind : options.policy().allow) add_unique(policy.allow, kind);
  }
  return output.render(runs);
}

}  // namespace gpubench::cli
