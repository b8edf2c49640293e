#include "run/measurement.hpp"

#include <algorithm>
#include <cmath>

#include "run/counters.hpp"
#include "run/rounds.hpp"
#include "run/survey.hpp"
#include "smi/host_load.hpp"

namespace gpubench::run {
namespace {

/// The cases of one or both sides on their way to results.
class Measurement {
 public:
  Measurement(const std::vector<Case*>& cases, Workers& workers, Progress& progress)
      : workers_(workers), progress_(progress), results_(cases.size()) {
    const auto built = compile::build_cases(cases, workers.device(),
                                            [&](const std::string& step) { progress.stage(step); });
    for (std::size_t i = 0; i < cases.size(); ++i)
      tracks_.emplace_back(*cases[i], results_[i]).add_build(built[i]);
  }

  Track& track(std::size_t index) { return tracks_[index]; }

  /// Measures, and moves the first results into `run`, which has a place for each contest.
  void take(const std::vector<Contest>& contests, judge::Purpose purpose, Results& run) {
    const bool on_gpu = run.device.kind == DeviceKind::cuda;
    run.cases.resize(contests.size());
    const smi::HostLoad load;
    if (on_gpu) survey_calls(tracks_, workers_, progress_);
    take_rounds(contests, run, purpose, workers_, progress_);
    const double other_cores = on_gpu ? 0 : std::round(10 * load.other_cores()) / 10;
    if (on_gpu && purpose != judge::Purpose::calibration)
      take_counters(tracks_, workers_, progress_);
    run.other_users = workers_.finish();
    for (auto& each : tracks_) {
      each.finish(run.device);
      if (each.result().timing) each.result().timing->other_cores = other_cores;
    }
    std::move(results_.begin(), results_.begin() + std::ssize(contests), run.cases.begin());
  }

 private:
  Workers& workers_;
  Progress& progress_;
  std::vector<CaseResult> results_;
  std::vector<Track> tracks_;
};

}  // namespace

Results measure_against(const std::vector<Case*>& cases, const judge::OldCases& old, Results header,
                        judge::Purpose purpose, Workers& workers, Progress& progress) {
  Measurement measurement(cases, workers, progress);
  std::vector<Contest> contests;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto* entry = old.find(measurement.track(i).result());
    contests.push_back({&measurement.track(i), entry != nullptr ? &entry->result : nullptr});
  }
  measurement.take(contests, purpose, header);
  judge::judge_run(header, old);
  return header;
}

Results measure_paired(const std::vector<Case*>& cases, const std::vector<Case*>& old_cases,
                       const Provenance& old_side, Results header, Workers& workers,
                       Progress& progress) {
  std::map<std::string, Case*> unpaired;
  for (auto* bench : old_cases) unpaired[bench->id] = bench;
  auto all = cases;
  std::vector<std::optional<std::size_t>> partners;
  for (const auto* bench : cases) {
    auto old = unpaired.extract(unpaired.contains(bench->id) ? bench->id : bench->was);
    partners.emplace_back();
    if (!old || !bench->skip_reason.empty()) continue;
    partners.back() = all.size();
    auto& partner = *all.emplace_back(old.mapped());
    partner.old_side = true;
    // The gates are the new side's, and the old side is counted only for their sake.
    partner.counters = bench->counters;
    const auto relative = [](const Gate& gate) {
      return gate.worse_pct && !gate.follows_time && !contains(resource_metrics(), gate.metric);
    };
    if (std::ranges::none_of(bench->gates.metrics, relative)) partner.counters.metrics.clear();
  }

  Measurement measurement(all, workers, progress);
  std::vector<Contest> contests;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    auto* partner = partners[i] ? &measurement.track(*partners[i]) : nullptr;
    contests.push_back(
        {&measurement.track(i), partner != nullptr ? &partner->result() : nullptr, partner});
  }
  measurement.take(contests, judge::Purpose::verdict, header);

  Results old{.device = header.device, .environment = old_side};
  for (const auto& contest : contests) {
    if (contest.old != nullptr) old.cases.push_back(*contest.old);
  }
  for (const auto& [id, bench] : unpaired) {
    if (bench->skip_reason.empty()) old.cases.push_back({.id = id});
  }
  judge::judge_run(header, judge::OldCases::paired(std::move(old)));
  return header;
}

}  // namespace gpubench::run
