#include "measure/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "judge/baseline_update.hpp"
#include "measure/counters.hpp"
#include "measure/ranking.hpp"
#include "measure/rounds.hpp"
#include "measure/tracing.hpp"
#include "measure/unchanged.hpp"
#include "process/git.hpp"
#include "smi/host_load.hpp"
#include "util/environment.hpp"

namespace gpubench::measure {
namespace {

/// Judges a run in which every case has its result.
using Judge = std::function<void(Results&)>;

/// Whether a case may be stored, or has a regression to explain.
bool needs_evidence(const CaseResult& judged, bool paired) {
  if (!judged.verdict) return false;
  const auto outcome = judged.verdict->result;
  return outcome == Outcome::regressed ||
         (!paired && outcome != Outcome::undecided && !judged.verdict->no_baseline &&
          judge::should_store(judged, {}));
}

/// The cases whose processes are started ahead go first, a group at a time, so that few wait at
/// once.
std::vector<std::vector<CasePair>> in_series(const std::vector<CasePair>& pairs) {
  std::vector<std::vector<CasePair>> all(1);
  std::map<std::string, std::size_t> places{{"", 0}};
  for (const auto& sides : pairs) {
    const auto* first = sides.now->reference() != nullptr ? sides.now->reference() : sides.now;
    const auto [place, added] = places.try_emplace(first->series(), all.size());
    if (added) all.emplace_back();
    all[place->second].push_back(sides);
  }
  std::ranges::rotate(all, all.begin() + 1);
  return all;
}

bool takes_ratios(judge::Purpose purpose) {
  return purpose == judge::Purpose::verdict || purpose == judge::Purpose::baseline;
}

/// The cases, followed by the references that are not among them.
std::vector<Case*> with_references(std::vector<Case*> cases, judge::Purpose purpose) {
  std::set<std::string> ids;
  for (const auto* bench : cases) ids.insert(bench->id);
  for (std::size_t i = 0; takes_ratios(purpose) && i < cases.size(); ++i) {
    if (auto* reference = cases[i]->versus.get();
        reference != nullptr && ids.insert(reference->id).second)
      cases.push_back(reference);
  }
  return cases;
}

/// As with the gates, the new side says which sibling it is for both.
void link_siblings(const std::vector<CasePair>& pairs) {
  std::map<std::string, const CasePair*> by_id;
  for (const auto& sides : pairs) by_id[sides.now->bench().id] = &sides;
  for (const auto& sides : pairs) {
    if (!sides.now->bench().versus) continue;
    const auto& reference = *by_id.at(sides.now->bench().versus->id);
    sides.now->hold_against(*reference.now);
    if (sides.paired != nullptr && reference.paired != nullptr)
      sides.paired->hold_against(*reference.paired);
  }
}

/// A reference that has no row of its own fails through its cases.
void tell_of_lost_references(const std::vector<CasePair>& pairs) {
  std::set<const CaseRun*> extras;
  for (const auto& sides : pairs) {
    if (sides.is_extra) extras.insert(sides.now);
  }
  for (const auto& sides : pairs) {
    const auto* reference = sides.now->reference();
    auto& result = sides.now->result();
    if (reference == nullptr || reference->result().status == Status::ok ||
        result.status != Status::ok)
      continue;
    const auto& lost = reference->result();
    const auto what = fmt::format("its reference {} is {}", lost.id, name_of(lost.status));
    if (is_failure(lost.status) && extras.contains(reference)) {
      sides.now->fail(Status::failed, what + ": " + lost.reason);
    } else {
      result.notes.push_back(what);
    }
  }
}

/// The cases of one or both sides on their way to results.
class Measurement {
 public:
  Measurement(const std::vector<Case*>& cases, const DeviceInfo& device, const Resources& resources)
      : runner_(resources.runner),
        progress_(resources.progress),
        read_lines_(resources.read_lines) {
    const auto built = resources.build(cases);
    case_runs_ = start_case_runs(cases, built, results_);
    for (std::size_t i = 0; i < cases.size(); ++i)
      results_[i].fingerprint = fingerprint_of(*cases[i], built[i], device);
  }

  CaseRun& case_run(std::size_t index) { return case_runs_[index]; }

  /// Measures, and returns the judged run: `header` with a case for each pair but the extra ones,
  /// which come last.
  Results take(const std::vector<CasePair>& pairs, const Aim& aim, Results header,
               const Judge& judge) {
    const auto purpose = aim.purpose;
    header.cases.resize(
        static_cast<std::size_t>(std::ranges::count(pairs, false, &CasePair::is_extra)));
    if (takes_ratios(purpose)) link_siblings(pairs);
    if (aim.only_changed) leave_unchanged(pairs, header);
    const auto judged = [&] {
      for (auto& each : case_runs_) each.finish(header.device);
      auto run = header;
      std::copy_n(results_.begin(), header.cases.size(), run.cases.begin());
      judge(run);
      for (std::size_t i = 0; i < header.cases.size(); ++i) {
        const auto& verdict = run.cases[i].verdict;
        const auto& why = pairs[i].now->unexplained();
        if (verdict && verdict->result == Outcome::regressed && !why.empty())
          run.cases[i].notes.push_back(why);
      }
      return run;
    };
    try {
      time(pairs, aim, header);
      if (header.device.can().count &&
          (takes_ratios(purpose) || purpose == judge::Purpose::profile)) {
        std::vector<CaseRun*> timed;
        for (const auto side : {&CasePair::now, &CasePair::paired}) {
          for (const auto& sides : pairs) {
            if (auto* each = sides.*side;
                !sides.is_extra && each != nullptr && each->result().timing)
              timed.push_back(each);
          }
        }
        take_counters(timed, to_explain(pairs, purpose, judged()), runner_, progress_);
        // A gate on a metric made of a counter and the time has rounds to judge only now.
        take_rounds(pairs, header, purpose, runner_, progress_);
        // A gate on a counter is known to have failed only now.
        take_counters({}, to_explain(pairs, purpose, judged()), runner_, progress_);
        if (read_lines_) look_into_suspects(pairs, judged(), read_lines_);
      }
      tell_of_lost_references(pairs);
      header.other_users = runner_.finish();
    } catch (const process::Interrupted&) {
      for (const auto& sides : pairs) {
        if (!sides.now->is_timed() && sides.now->result().status == Status::ok)
          sides.now->fail(Status::failed, "the run was interrupted");
      }
      throw InterruptedRun{{}, judged()};
    }
    return judged();
  }

 private:
  void time(const std::vector<CasePair>& pairs, const Aim& aim, const Results& header) {
    const auto purpose = aim.purpose;
    const auto can = header.device.can();
    const smi::HostLoad load;
    if (can.trace) trace_cases(case_runs_, purpose == judge::Purpose::profile, runner_, progress_);
    if (purpose == judge::Purpose::ranking) {
      std::vector<CaseRun*> variants;
      for (const auto& sides : pairs) variants.push_back(sides.now);
      take_ranking_rounds(variants, aim.rank_by, header, runner_, progress_);
    } else {
      for (const auto& series : in_series(pairs))
        take_rounds(series, header, purpose, runner_, progress_);
    }

    const double other_cores = can.work_apart ? 0 : std::round(10 * load.other_cores()) / 10;
    for (auto& result : results_) {
      if (result.timing) result.timing->other_cores = other_cores;
    }
  }

  /// The runs that need evidence, and have not been asked for it.
  std::vector<CaseRun*> to_explain(const std::vector<CasePair>& pairs, judge::Purpose purpose,
                                   const Results& run) {
    std::vector<CaseRun*> wanted;
    for (std::size_t i = 0; i < pairs.size() && !pairs[i].is_extra; ++i) {
      const auto& sides = pairs[i];
      const auto& counters = sides.now->bench().counters;
      const bool needed =
          purpose != judge::Purpose::verdict ||
          needs_evidence(run.cases[i], !run.compared_with.empty() && run.compared_with[0].paired);
      if (!needed || counters.metrics.empty() || !counters.explain) continue;
      for (auto* side : {sides.now, sides.paired}) {
        if (side != nullptr && side->result().timing && asked_.insert(side).second)
          wanted.push_back(side);
      }
    }
    return wanted;
  }

  Runner& runner_;
  Progress& progress_;
  LineReader read_lines_;
  std::vector<CaseResult> results_;
  std::vector<CaseRun> case_runs_;
  std::set<const CaseRun*> asked_;
};

}  // namespace

Provenance provenance_of(const DeviceInfo& device, const fs::path& folder) {
  const auto revision = process::revision_of(folder);
  return {program_version(), format_date(std::time(nullptr)),
          revision.commit,   revision.dirty,
          device.driver,     device.toolkit,
          device.uuid};
}

Results measure_against(const std::vector<Case*>& reported, const judge::OldCases& old,
                        Results header, const Aim& aim, const Resources& resources) {
  const auto cases = with_references(reported, aim.purpose);
  Measurement measurement(cases, header.device, resources);
  std::vector<CasePair> pairs;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto* entry = old.find(measurement.case_run(i).result());
    pairs.push_back({&measurement.case_run(i), entry != nullptr ? &entry->result : nullptr, nullptr,
                     i >= reported.size()});
  }
  return measurement.take(pairs, aim, std::move(header), [&](Results& run) {
    if (aim.purpose != judge::Purpose::ranking) judge::judge_run(run, old);
  });
}

Results measure_paired(const std::vector<Case*>& reported, const std::vector<Case*>& old_cases,
                       const Provenance& old_side, Results header, const Resources& resources,
                       const Aim& aim) {
  const auto cases = with_references(reported, aim.purpose);
  const Counterparts counterparts(cases, old_cases);
  auto all = cases;
  std::vector<std::optional<std::size_t>> partners;
  for (const auto* bench : cases) {
    auto* old = counterparts.of_today[partners.size()];
    partners.emplace_back();
    if (old == nullptr) continue;
    partners.back() = all.size();
    auto& partner = *all.emplace_back(old);
    partner.old_side = true;
    // The gates are the new side's, and the old side is counted only for them or for a cause.
    partner.counters = bench->counters;
    for (const auto& metric : bench->tool_metrics) add_unique(partner.tool_metrics, metric);
    const auto relative = [](const Gate& gate) {
      return gate.worse_pct && !gate.follows_time && !is_resource(gate.metric);
    };
    partner.counters.deferred = std::ranges::none_of(bench->gates.metrics, relative);
  }

  Measurement measurement(all, header.device, resources);
  std::vector<CasePair> pairs;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    auto* partner = partners[i] ? &measurement.case_run(*partners[i]) : nullptr;
    pairs.push_back({&measurement.case_run(i), partner != nullptr ? &partner->result() : nullptr,
                     partner, i >= reported.size()});
  }
  return measurement.take(pairs, aim, std::move(header), [&](Results& run) {
    Results old{.device = run.device, .environment = old_side};
    for (const auto& sides : pairs) {
      if (sides.old != nullptr && !sides.is_extra) old.cases.push_back(*sides.old);
    }
    for (const auto& [id, bench] : counterparts.missing) {
      old.cases.push_back({.id = id, .was = bench->was});
      if (!bench->hides_parts) continue;
      // A case that the other side could not name is not known to be new.
      for (std::size_t i = 0; i < reported.size(); ++i) {
        if (!partners[i] && is_within(cases[i]->id, id) && cases[i]->id != id)
          old.cases.push_back({.id = cases[i]->id,
                               .status = Status::failed,
                               .reason = "its program failed before it had named all its cases"});
      }
    }
    judge::judge_run(run, judge::OldCases::paired(std::move(old), counterparts.gained));
  });
}

}  // namespace gpubench::measure
