#include "profiling/suspect_lines.hpp"

#include <algorithm>

#include "diagnose/listing.hpp"
#include "process/git.hpp"
#include "profiling/case_process.hpp"
#include "profiling/source_view.hpp"

namespace gpubench::profiling {
namespace {

std::optional<KernelListing> listing_of(tracer::Injector& injector,
                                        std::vector<KernelGroup> kernels, const std::string& wanted,
                                        std::int64_t repeats, measure::Progress& progress) {
  if (kernels.empty()) return std::nullopt;
  const auto named = std::ranges::find(kernels, wanted,
                                       [](const KernelGroup& each) { return each.launch.kernel; });
  if (named == kernels.end() && !wanted.empty())
    throw Error("the kernel " + clip(wanted, 120) + " was not launched again");
  const auto& kernel = wanted.empty() ? kernels[0] : *named;
  Profile profile{Engine::deep};
  Strings notes;
  add_listings(injector, {kernel}, repeats, profile, notes, progress);
  auto listing = profile.listings.empty() ? KernelListing{kernel.launch.kernel}
                                          : diagnose::condensed(std::move(profile.listings[0]));
  append(listing.notes, notes);
  return listing;
}

std::optional<KernelListing> read_lines(const measure::CaseRun& case_run, const std::string& kernel,
                                        const measure::Workers& workers,
                                        measure::Progress& progress) {
  const auto& bench = case_run.bench();
  if (const auto* command = bench.workload->command()) {
    auto injector =
        tracer::injector_of(*command, workers.visible_device(), bench.timing.timeout_ns);
    return listing_of(injector, case_run.kernels(), kernel, 1, progress);
  }
  auto once = injector_of(bench, case_run.built(), 1, workers);
  if (!once) return std::nullopt;
  progress.stage("tracing " + bench.id);
  const auto kernels = kernels_in(once->record(Injection::Mode::trace), {});
  const auto repeats = repeats_for(bench, case_run.result().timing.value());
  auto repeated = injector_of(bench, case_run.built(), repeats, workers);
  return listing_of(repeated.value(), kernels, kernel, repeats, progress);
}

}  // namespace

measure::LineReader line_reader(const fs::path& root, const measure::Workers& workers,
                                measure::Progress& progress) {
  return [root, &workers, &progress](const measure::CaseRun& case_run, const std::string& kernel,
                                     const std::string& commit) {
    auto listing = read_lines(case_run, kernel, workers, progress);
    if (listing) place_in_tree(*listing, root, commit);
    return listing;
  };
}

void place_in_tree(KernelListing& listing, const fs::path& root, const std::string& commit) {
  const auto tree = resolved(root);
  std::map<std::string, std::set<std::int64_t>> edited;
  for (auto& line : listing.lines) {
    const auto file = resolved(line.file);
    if (line.line == 0 || !is_below(file, tree)) continue;
    line.file = file.lexically_relative(tree);
    if (!commit.empty() && !edited.contains(line.file))
      edited[line.file] = process::edited_lines(file, commit);
    line.edited = edited[line.file].contains(line.line);
  }
}

}  // namespace gpubench::profiling
