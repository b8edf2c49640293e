#include "run/session.hpp"

#include <ctime>
#include <set>

#include "core/environment.hpp"
#include "process/git.hpp"
#include "run/counters.hpp"
#include "run/rounds.hpp"
#include "run/survey.hpp"
#include "store/baseline_store.hpp"

namespace gpubench::run {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&now, &parts))};
}

Provenance provenance_of(const DeviceInfo& device, const fs::path& spec) {
  const auto revision = process::revision_of(spec.parent_path());
  return {program_version(), utc_now(),      revision.commit, revision.dirty,
          device.driver,     device.toolkit, device.uuid};
}

}  // namespace

// The specs are read twice: first with no device, so that their faults come before anything runs.
Session::Session(const spec::Options& options, const DeviceChoice& choice, Progress& progress)
    : progress_(progress), specs_(spec::load(options, nullptr)), workers_(choice, progress) {
  header_.device = workers_.device();
  specs_ = spec::load(options, &header_.device);
  header_.environment = provenance_of(header_.device, specs_.suites.front().file);
  if (!options.filters.empty() || !specs_.selection.set_axes.empty())
    header_.selection = specs_.selection;
  read_baselines();
}

void Session::read_baselines() {
  std::set<fs::path> seen;
  for (const auto& suite : specs_.suites) {
    const auto path = store::baseline_path(suite.baselines, header_.device.key, suite.name);
    if (!seen.insert(path).second) continue;
    auto baseline = store::read_baseline(path);
    if (!suite.cases.empty())
      header_.compared_with.push_back({display_path(path), baseline.has_value()});
    if (baseline) old_.add(std::move(*baseline));
  }
}

Results Session::measure(judge::Purpose purpose) {
  const auto cases = specs_.cases();
  const auto built = compile::build_cases(cases, header_.device,
                                          [&](const std::string& step) { progress_.stage(step); });
  Results results = header_;
  results.cases.resize(cases.size());
  std::vector<Track> tracks;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto* old = old_.find(cases[i]->id);
    tracks
        .emplace_back(*cases[i], old != nullptr ? &old->result.timing.value() : nullptr,
                      results.cases[i])
        .add_build(built[i]);
  }

  if (results.device.kind == DeviceKind::cuda) survey_calls(tracks, workers_, progress_);
  take_rounds(tracks, results, purpose, workers_, progress_);
  if (results.device.kind == DeviceKind::cuda) take_counters(tracks, workers_, progress_);
  for (auto& track : tracks) track.finish(results.device.kind);
  judge::judge_run(results, old_);
  return results;
}

}  // namespace gpubench::run
