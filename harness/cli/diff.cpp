#include "commands/diff.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "diffing/binaries.hpp"
#include "process/interrupt.hpp"

namespace gpubench::cli {

ExitCode diff_command(const DiffOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  commands::DiffRequest request{.against = options.against, .sass = options.sass};
  for (const auto& word : words_of(options.archs)) {
    if (const auto cc = ArchFlag{word}.cc()) add_unique(request.ccs, *cc);
  }
  const auto& paths = options.specs;
  const auto is_spec = [](const fs::path& path) {
    return path.extension() == ".toml" || fs::is_directory(path);
  };
  if (options.against.empty() && (paths.size() != 2 || std::ranges::any_of(paths, is_spec)))
    throw InputError("diff takes specs and --against REF, or two objects, libraries or programs");
  if (options.against.empty() && (!options.filters.empty() || !options.sets.empty()))
    throw InputError("--filter and --set are for specs, and two binaries have none");
  StatusLine status;
  const auto diff = output.guarded([&](const auto& before_work) {
    if (!options.against.empty())
      return commands::diff_specs(options.spec_options(), request, options.device_choice(), status,
                                  before_work);
    before_work(spec::Specs{});
    return diffing::diff_binaries(paths[0], paths[1], request.ccs, request.sass);
  });
  status.clear();
  const auto listing = report::list_diff(diff, output_style());
  output.finish(listing);
  Output::add_to_step_summary(listing.on_demand.at(report::Format::markdown));
  return diff.code;
}

}  // namespace gpubench::cli
