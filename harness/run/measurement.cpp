#include "run/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "judge/baseline_update.hpp"
#include "run/counters.hpp"
#include "run/rounds.hpp"
#include "run/survey.hpp"
#include "smi/host_load.hpp"

namespace gpubench::run {
namespace {

/// Judges a run in which every contest has its result.
using Judge = std::function<void(Results&)>;

/// Whether a case may be stored, or has a regression to explain.
bool needs_evidence(const CaseResult& judged, bool paired) {
  if (!judged.verdict) return false;
  const auto outcome = judged.verdict->result;
  return outcome == Outcome::regressed ||
         (!paired && outcome != Outcome::undecided && judge::should_store(judged, {}));
}

/// The cases of one or both sides on their way to results.
class Measurement {
 public:
  Measurement(const std::vector<Case*>& cases, Workers& workers, Progress& progress)
      : workers_(workers),
        progress_(progress),
        tracks_(build_tracks(cases, results_, workers.device(), compile::Aim::run, progress)) {}

  Track& track(std::size_t index) { return tracks_[index]; }

  /// Measures, and returns the judged run: `header` with a case for each contest.
  Results take(const std::vector<Contest>& contests, judge::Purpose purpose, Results header,
               const Judge& judge) {
    header.cases.resize(contests.size());
    const auto judged = [&] {
      for (auto& each : tracks_) each.finish(header.device);
      auto run = header;
      std::copy_n(results_.begin(), contests.size(), run.cases.begin());
      judge(run);
      return run;
    };
    try {
      time(contests, purpose, header);
      if (header.device.can().count && purpose != judge::Purpose::calibration) {
        std::vector<Track*> timed;
        for (auto& each : tracks_) {
          if (each.result().timing) timed.push_back(&each);
        }
        take_counters(timed, to_explain(contests, purpose, judged()), workers_, progress_);
        // A gate on a metric made of a counter and the time has rounds to judge only now.
        take_rounds(contests, header, purpose, workers_, progress_);
        // A gate on a counter is known to have failed only now.
        take_counters({}, to_explain(contests, purpose, judged()), workers_, progress_);
      }
      header.other_users = workers_.finish();
    } catch (const process::Interrupted&) {
      for (const auto& contest : contests) {
        if (!contest.now->is_timed() && contest.now->result().status == Status::ok)
          contest.now->fail(Status::failed, "the run was interrupted");
      }
      throw InterruptedRun{{}, judged()};
    }
    return judged();
  }

 private:
  void time(const std::vector<Contest>& contests, judge::Purpose purpose, const Results& header) {
    const auto can = header.device.can();
    const smi::HostLoad load;
    if (can.trace) survey_calls(tracks_, purpose == judge::Purpose::profile, workers_, progress_);
    take_rounds(contests, header, purpose, workers_, progress_);
    const double other_cores = can.work_apart ? 0 : std::round(10 * load.other_cores()) / 10;
    for (auto& result : results_) {
      if (result.timing) result.timing->other_cores = other_cores;
    }
  }

  /// The tracks that need evidence, and have not been asked for it.
  std::vector<Track*> to_explain(const std::vector<Contest>& contests, judge::Purpose purpose,
                                 const Results& run) {
    std::vector<Track*> wanted;
    for (std::size_t i = 0; i < contests.size(); ++i) {
      const auto& contest = contests[i];
      const auto& counters = contest.now->bench().counters;
      const bool needed =
          purpose != judge::Purpose::verdict ||
          needs_evidence(run.cases[i], !run.compared_with.empty() && run.compared_with[0].paired);
      if (!needed || counters.metrics.empty() || !counters.explain) continue;
      for (auto* side : {contest.now, contest.paired}) {
        if (side != nullptr && side->result().timing && asked_.insert(side).second)
          wanted.push_back(side);
      }
    }
    return wanted;
  }

  Workers& workers_;
  Progress& progress_;
  std::vector<CaseResult> results_;
  std::vector<Track> tracks_;
  std::set<const Track*> asked_;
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
  return measurement.take(contests, purpose, std::move(header),
                          [&](Results& run) { judge::judge_run(run, old); });
}

Results measure_paired(const std::vector<Case*>& cases, const std::vector<Case*>& old_cases,
                       const Provenance& old_side, Results header, Workers& workers,
                       Progress& progress) {
  std::map<std::string, Case*> unpaired;
  for (auto* bench : old_cases) unpaired[bench->id] = bench;
  auto all = cases;
  std::vector<std::optional<std::size_t>> partners;
  for (const auto* bench : cases) {
    partners.emplace_back();
    // One that is skipped now stays unpaired, so that it is missing if the old side runs it.
    if (!bench->skip_reason.empty()) continue;
    auto old = unpaired.extract(unpaired.contains(bench->id) ? bench->id : bench->was);
    if (!old) continue;
    partners.back() = all.size();
    auto& partner = *all.emplace_back(old.mapped());
    partner.old_side = true;
    // The gates are the new side's, and the old side is counted only for their sake.
    partner.counters = bench->counters;
    const auto relative = [](const Gate& gate) {
      return gate.worse_pct && !gate.follows_time && !is_resource(gate.metric);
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
  return measurement.take(contests, judge::Purpose::verdict, std::move(header), [&](Results& run) {
    Results old{.device = run.device, .environment = old_side};
    for (const auto& contest : contests) {
      if (contest.old != nullptr) old.cases.push_back(*contest.old);
    }
    for (const auto& [id, bench] : unpaired) {
      if (bench->skip_reason.empty()) old.cases.push_back({.id = id});
    }
    judge::judge_run(run, judge::OldCases::paired(std::move(old)));
  });
}

}  // namespace gpubench::run
