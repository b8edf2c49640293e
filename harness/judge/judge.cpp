#include "judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "diagnose/diagnosis.hpp"
#include "judge/accepts.hpp"
#include "judge/cross_checks.hpp"
#include "judge/differences.hpp"
#include "judge/less_work.hpp"
#include "judge/metric_gates.hpp"
#include "judge/siblings.hpp"
#include "judge/untimed.hpp"
#include "model/case.hpp"
#include "model/counter_sets.hpp"
#include "stats/summary.hpp"

namespace gpubench::judge {
namespace {

constexpr double implausible_change_pct = -90;

/// NVBench times each launch between two events, whose cost differs from process to process by more
/// than 2% of a short state.
double least_threshold_pct(const Timing& now, const CaseResult* old) {
  constexpr double resolved_ns = 500;
  constexpr double most_pct = 20;
  if (now.setup.method != Method::program || now.setup.cache != Cache::cold || now.imported)
    return 0;
  const auto& reference = old != nullptr && old->timing ? *old->timing : now;
  return std::min(round_digits(100 * resolved_ns / stats::median(reference.rounds_ns), 2),
                  most_pct);
}

std::string why_not_compared(const OldCases::Entry& old, const CaseResult& now,
                             const Results& run) {
  if (old.result.not_timed) return "the baseline was not timed";
  if (!old.result.timing)
    return fmt::format("the baseline is {}: {}", name_of(old.result.status), old.result.reason);
  if (old.device_key != run.device_key_of(now))
    return fmt::format("the device was {}, now {}", old.device_key, run.device_key_of(now));
  if (auto other = other_hardware(*old.device, run.device); !other.empty()) return other;
  return why_incomparable(*old.result.timing, now.timing.value());
}

Verdict compare_with(const OldCases::Entry& old, const CaseResult& now, const Results& run,
                     bool paired) {
  if (auto reason = why_not_compared(old, now, run); !reason.empty())
    return {.result = Outcome::incomparable, .reason = std::move(reason)};
  const auto rule = rule_for(now, &old.result, run, paired);
  auto verdict = judge_time(old.result.timing.value(), now.timing.value(), rule);
  if (verdict.result == Outcome::regressed && !now.stale.empty()) {
    verdict.result = Outcome::stale;
    verdict.reason = now.stale;
    verdict.explained = true;
  }
  const auto excuse = [&](bool holds, const std::string& what) {
    if (!holds || verdict.result != Outcome::regressed || !rule.code_unchanged) return;
    verdict.result = Outcome::undecided;
    verdict.reason = "the code is unchanged, and " + what;
    verdict.explained = true;
  };
  // Under MPS another process on the GPU takes no turns with us, and shows only in the list of
  // processes.
  excuse(run.was_shared(now), "another process holds the GPU");
  excuse(!paired && card_may_explain(verdict, old.provenance, run.provenance_of(now)),
         "two cards can differ by as much");
  // A cause says more than that the time is too coarse.
  const bool is_coarse =
      verdict.result == Outcome::undecided && !verdict.explained && !verdict.is_past_threshold();
  if (verdict.result == Outcome::same || verdict.result == Outcome::improved || is_coarse) {
    const double accepted_pct =
        open_accept(now, &old.result).value_or(Override{}).accept_pct.value_or(0);
    auto doubt = untimed_growth(old.result, now, accepted_pct);
    if (doubt.empty()) doubt = less_work(old.result, now, run.device, accepted_pct);
    if (!doubt.empty()) {
      verdict.result = Outcome::undecided;
      verdict.reason = std::move(doubt);
    }
  }
  if (now.gates && !now.gates->time) {
    verdict.result = Outcome::same;
    verdict.threshold_pct.reset();
    verdict.reason.clear();
  }

  verdict.notes = differences(old.result, old.provenance, now, run.provenance_of(now));
  for (const auto* side : {&*old.result.timing, &*now.timing}) {
    const auto [least, most] = std::ranges::minmax(side->rounds_ns);
    if (side->time_ns >= least * 0.999 && side->time_ns <= most * 1.001) continue;
    add_unique<std::string>(
        verdict.notes,
        "a stored time_ns lies outside its rounds_ns, and only the rounds are judged");
  }
  if (auto note = new_one_time_work(*old.result.timing, *now.timing); !note.empty())
    verdict.notes.push_back(std::move(note));
  verdict.code_unchanged = rule.code_unchanged;
  if (rule.code_unchanged) verdict.notes.emplace_back("device code unchanged");
  if (verdict.change_pct.value_or(0) < implausible_change_pct) {
    verdict.notes.emplace_back(
        "over ten times faster is hardly plausible; check that it still does all its work");
  }
  if (old.result.gates && now.gates) verdict.edits = gate_edits(*old.result.gates, *now.gates);
  verdict.baseline_rounds_ns = old.result.timing->rounds_ns;
  verdict.baseline_commit = old.provenance.commit;
  return verdict;
}

/// Applies the gates on metrics, or on resources alone, and then the overrides.
void apply_gates(const CaseResult& now, const CaseResult* old, const TimeRule& rule,
                 bool resources_only, Verdict& verdict) {
  if (!now.gates) return;

  if (const auto accept = open_accept(now, old))
    verdict.accepted =
        fmt::format("up to {:g}% is accepted: {}", *accept->accept_pct, accept->reason);
  for (const auto& gate : metric_gates_of(now, old)) {
    const bool is_known = is_resource(gate.metric) ||
                          (is_launch_metric(gate.metric) && now.metrics.contains(gate.metric));
    if (resources_only && !is_known) continue;
    auto& applied = verdict.gates.emplace_back(apply_gate(gate, now, old, rule));
    // No `new` says here that the gate went unchecked.
    if ((resources_only || verdict.no_baseline) && old == nullptr && gate.worse_pct &&
        applied.state == GateState::passed) {
      applied = {gate.metric, GateState::unevaluated,
                 gate.metric + " is gated against a baseline, and there is none"};
    }
    // What excuses the time excuses a gate that is computed from it.
    const bool excused = verdict.explained || (now.timing && !now.timing->disturbance.empty());
    if (applied.state == GateState::failed && gate.follows_time && excused)
      applied.state = GateState::undecided;
    if (applied.state == GateState::failed) verdict.result = Outcome::regressed;
    if (applied.state == GateState::undecided && verdict.result != Outcome::regressed &&
        verdict.result != Outcome::stale) {
      verdict.result = Outcome::undecided;
    }
  }
  for (const auto& entry : now.gates->overrides) {
    if (entry.warn) verdict.waived = "only a warning: " + entry.reason;
  }
}

/// The verdict of a case that was not timed. Its limits are held against what was stored.
Verdict judge_unchanged(const CaseResult& now, const OldCases::Entry* old, const Results& run,
                        bool paired) {
  if (old == nullptr) return {.result = Outcome::is_new};
  if (now.fingerprint.empty() || old->result.fingerprint != now.fingerprint)
    return {.result = Outcome::incomparable,
            .reason = "it was not timed, and is not what this baseline measured"};
  auto stored = old->result;
  stored.gates = now.gates;
  const auto rule = rule_for(stored, &old->result, run, paired);
  Verdict verdict{.result = Outcome::same,
                  .threshold_pct = rule.threshold_pct,

                  .baseline_commit = old->provenance.commit,
                  .code_unchanged = true};
  if (old->result.gates && now.gates) verdict.edits = gate_edits(*old->result.gates, *now.gates);
  // Equal values are no worse than themselves, however noisy they are.
  if (stored.gates) {
    std::erase_if(stored.gates->metrics, [&](const Gate& gate) {
      return !gate.min && !gate.max && (paired || metric_of(stored, gate.metric));
    });
    for (auto& gate : stored.gates->metrics) gate.worse_pct.reset();
  }
  apply_gates(stored, nullptr, rule, false, verdict);
  return verdict;
}

/// With no run, a call is taken to launch the kernels that it did in the baseline, if it still has
/// them all.
void keep_launched_before(const CaseResult& old, CaseResult& now) {
  if (!old.code || !now.code || old.code->kernels.empty()) return;
  std::vector<KernelUse> kept;
  for (const auto& earlier : old.code->kernels) {
    const auto same = std::ranges::find(now.code->kernels, earlier.name, &KernelUse::name);
    if (earlier.time_ns == 0 || same == now.code->kernels.end()) return;
    kept.push_back(*same);
  }
  now.code->kernels = kept;
  for (const auto& metric : resource_metrics()) now.metrics.erase(metric);
  for (const auto& kernel : kept) {
    for (const auto& [name, value] : kernel.resources)
      now.metrics[name] = std::max(now.metrics[name], value);
  }
}

void note_renames(Results& run, const OldCases& old) {
  for (auto& result : run.cases) {
    const auto* entry = old.find(result);
    if (!result.verdict || entry == nullptr || entry->result.id == result.id) continue;
    result.verdict->baseline_id = entry->result.id;
    if (old.entries().contains(result.id))
      result.verdict->notes.push_back(fmt::format(
          "it is compared with {}, and has taken over the id of another case", entry->result.id));
  }
}

void add_missing(Results& run, const OldCases& old) {
  std::set<std::string> present;
  const auto add_former = [&](const std::string& id, const std::string& was) {
    if (old.is_rename_open(id, was)) present.insert(was);
  };
  for (const auto& result : run.cases) {
    present.insert(result.id);
    add_former(result.id, result.was);
  }
  auto selection = run.selection.value_or(Selection{});
  for (const auto& [id, was] : selection.former_ids) add_former(id, was);
  for (const auto& [id, entry] : old.entries()) {
    if (const auto stored = selection.renamed.find(bench_of(entry.result.was));
        stored != selection.renamed.end() && stored->second == bench_of(id))
      selection.renamed.erase(stored);
  }
  for (const auto& [id, entry] : old.entries()) {
    if (present.contains(id) || !selection.expects(id)) continue;
    run.cases.push_back({.id = id,
                         .status = Status::skipped,
                         .reason = "the baseline has it, and this run does not",
                         .verdict = Verdict{.result = Outcome::missing}});
  }
}

}  // namespace

OldCases OldCases::paired(Results results, std::set<std::string> gained) {
  OldCases cases;
  cases.gained_ = std::move(gained);
  cases.paired_ = true;
  cases.add(std::move(results));
  return cases;
}

void OldCases::add(Results results) {
  const auto device = std::make_shared<const DeviceInfo>(results.device);
  for (auto& result : results.cases) {
    if (result.status != Status::ok && !(paired_ && is_failure(result.status))) continue;
    auto& entry = entries_[result.id];
    entry.device_key = results.device_key_of(result);
    entry.device = device;
    entry.provenance = results.provenance_of(result);
    entry.is_of_a_run = results.policy || !results.compared_with.empty();
    if (!result.was.empty()) stored_renames_.insert(bench_rename(result.id, result.was));
    entry.result = std::move(result);
  }
}

void OldCases::note_renames(const Suite& suite) {
  for (const auto& bench : suite.cases) {
    if (bench.was_is_free) renamed_.insert(bench.id);
    if (bench.was_is_taken && stored_renames_.contains(bench_rename(bench.id, bench.was)))
      gained_.insert(bench.id);
  }
}

bool is_from_before_rename(const CaseResult& stored, const std::string& was) {
  return stored.was != was && stored.location && !stored.location->from_baselines.empty();
}

const OldCases::Entry* OldCases::find(const CaseResult& now) const {
  const auto is_anothers = [&](const Entry& own) {
    return paired_ || own.is_of_a_run || renamed_.contains(now.id) ||
           is_from_before_rename(own.result, now.was);
  };
  const auto found = entries_.find(
      is_rename_open(now.id, now.was) ? id_among(entries_, now.id, now.was, is_anothers) : now.id);
  return found == entries_.end() ? nullptr : &found->second;
}

bool OldCases::is_rename_open(const std::string& id, const std::string& was) const {
  const auto own = entries_.find(id);
  return own == entries_.end() ? !gained_.contains(id) : own->second.result.was != was;
}

double usual_threshold_pct(const CaseResult& result, const Results& run) {
  // A benchmark program chooses what it times, whatever the device.
  const auto method = result.timing ? std::optional(result.timing->setup.method) : std::nullopt;
  return (method == Method::program                        ? gpu_abilities
          : method == Method::host && run.imported.empty() ? host_abilities
                                                           : run.device.can())
      .default_threshold_pct;
}

TimeRule rule_for(const CaseResult& result, const CaseResult* old, const Results& run,
                  bool paired) {
  double threshold = usual_threshold_pct(result, run);
  if (result.timing) threshold = std::max(threshold, least_threshold_pct(*result.timing, old));
  if (result.gates) threshold = result.gates->time_pct.value_or(threshold);
  if (const auto accept = open_accept(result, old))
    threshold = std::max(threshold, *accept->accept_pct);
  const auto family = static_cast<std::size_t>(
      run.selection ? std::max<std::int64_t>(run.selection->family, 0) : 0);
  return {threshold, std::max(run.cases.size(), family), paired,
          old != nullptr && code_unchanged(*old, result)};
}

bool can_judge_unchanged(const CaseResult& now, const CaseResult& old, const Results& run,
                         bool paired) {
  if (!paired && (!old.timing || !old.timing->disturbance.empty())) return false;
  if (!unseen_build_change(old, now).empty()) return false;
  const OldCases::Entry entry{old};
  // Until it has run, a call may be held to the resources of a kernel that it never launches.
  return std::ranges::all_of(
      judge_unchanged(now, &entry, run, paired).gates, [&](const GateResult& gate) {
        return gate.state == GateState::passed || (gate.state == GateState::failed && !paired);
      });
}

void judge_resources(Results& run, const OldCases& old) {
  for (auto& result : run.cases) {
    if (result.status != Status::ok) continue;
    const auto* entry = old.find(result);
    if (entry != nullptr) keep_launched_before(entry->result, result);
    Verdict verdict{.result = Outcome::same};
    if (const auto change = entry != nullptr ? code_change(entry->result, result) : "";
        !change.empty())
      verdict.notes.push_back(change);
    apply_gates(result, entry != nullptr ? &entry->result : nullptr, {}, true, verdict);
    result.verdict = verdict;
  }
}

void judge_run(Results& run, const OldCases& old) {
  for (auto& result : run.cases) {
    result.verdict.reset();
    const auto* entry = old.find(result);
    // A skip that passes by itself must not take away a case that this very device has run.
    if (result.status == Status::skipped && result.skip_passes && entry != nullptr &&
        entry->device_key == run.device_key_of(result))
      result.verdict =
          Verdict{.result = Outcome::missing, .reason = "the baseline ran it on this device"};
    if (result.not_timed) result.verdict = judge_unchanged(result, entry, run, old.is_paired());
    if (result.status != Status::ok || !result.timing) continue;
    auto verdict = entry != nullptr ? compare_with(*entry, result, run, old.is_paired())
                   : needs_no_baseline(result)
                       ? Verdict{.result = Outcome::same, .no_baseline = true}
                       : Verdict{.result = Outcome::is_new};
    verdict.relative_interval = relative_interval(result);
    if (verdict.no_baseline && result.gates.value().time && result.gates->time_pct)
      verdict.notes.emplace_back(
          "there is no baseline, so only the ratio is gated and not the time");
    const auto* comparable =
        entry != nullptr && verdict.result != Outcome::incomparable ? &entry->result : nullptr;
    apply_gates(result, comparable, rule_for(result, comparable, run, old.is_paired()), false,
                verdict);
    if (entry != nullptr && verdict.result == Outcome::regressed &&
        entry->device_key == run.device_key_of(result))
      diagnose::explain(entry->result, result, run.device, verdict);
    result.verdict = std::move(verdict);
    if (auto diagnosis = diagnose::diagnosis_of(result, run.device))
      result.diagnosis = std::move(diagnosis);
  }
  note_renames(run, old);
  add_missing(run, old);
}

}  // namespace gpubench::judge
