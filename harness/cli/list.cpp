#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace gpubench::cli {

ExitCode list_command(const Options& options) {
  const Output output(options);
  output.finish(report::list_cases(spec::load(options.spec_options(), nullptr).suites));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
