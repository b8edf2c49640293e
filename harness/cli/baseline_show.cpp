#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "report/baselines.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"

namespace gpubench::cli {
namespace {

std::vector<fs::path> stored_files(const SpecOptions& options) {
  if (options.specs.empty()) {
    const auto root = work_tree_of(".");
    if (options.baselines.empty()) return store::find_baselines(root / "baselines", "");
    if (!fs::is_directory(options.baselines))
      throw InputError("--baselines: there is no folder " + options.baselines);
    return store::find_baselines(options.baselines, "");
  }
  auto unfiltered = options.spec_options();
  unfiltered.filters.clear();
  std::vector<fs::path> files;
  for (const auto& suite : spec::load(unfiltered, nullptr).suites) {
    for (const auto& file : store::find_baselines(suite.baselines, suite.name))
      add_unique(files, file);
  }
  return files;
}

std::vector<report::BaselineFile> read_stored(const SpecOptions& options) {
  const Selection selection{options.filters};
  std::vector<report::BaselineFile> files;
  for (const auto& path : stored_files(options)) {
    auto results = store::read_results(path);
    std::erase_if(results.cases,
                  [&](const CaseResult& result) { return !selection.selects(result.id); });
    if (options.filters.empty() || !results.cases.empty())
      files.push_back({display_path(path), std::move(results)});
  }
  if (files.empty() && !options.filters.empty())
    throw InputError("--filter matches no stored case");
  return files;
}

}  // namespace

ExitCode baseline_list_command(const SpecOptions& options) {
  Output(options).finish(report::list_baselines(read_stored(options), output_style()));
  return ExitCode::passed;
}

ExitCode baseline_show_command(const SpecOptions& options) {
  Output(options).finish(report::show_baselines(read_stored(options), output_style()));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
