#include "judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "judge/metric_gates.hpp"

namespace gpubench::judge {
namespace {

/// What differs between the sides, though they are still compared.
Strings differences(const OldCases::Entry& old, const CaseResult& now,
                    const Provenance& provenance) {
  Strings notes;
  const auto note = [&](const std::string& name, const std::string& was, const std::string& is) {
    if (!was.empty() && !is.empty() && was != is)
      notes.push_back(fmt::format("{} was {}, now {}", name, was, is));
  };
  for (const auto& [name, value] : now.params) {
    if (old.result.params.contains(name)) note(name, old.result.params.at(name), value);
  }
  if (old.result.code && now.code) {
    note("the launch", old.result.code->launch, now.code->launch);
    note("the compiler", old.result.code->compiler, now.code->compiler);
  }
  for (const auto& name : resource_metrics()) {
    const auto text_of = [&](const CaseResult& result) {
      return result.metrics.contains(name) ? format_number(result.metrics.at(name)) : "";
    };
    note(name, text_of(old.result), text_of(now));
  }
  const auto chunk_of = [](const CaseResult& result) {
    return result.timing && result.timing->chunk > 0 ? std::to_string(result.timing->chunk) : "";
  };
  note("chunk", chunk_of(old.result), chunk_of(now));
  note("driver", old.provenance.driver, provenance.driver);
  note("toolkit", old.provenance.toolkit, provenance.toolkit);
  if (!old.provenance.card.empty() && !provenance.card.empty() &&
      old.provenance.card != provenance.card) {
    notes.emplace_back("the old side ran on another card of this model");
  }
  return notes;
}

Verdict compare_with(const OldCases::Entry& old, const CaseResult& now, const Results& run) {
  const auto& was = old.result.timing.value();
  const auto& is = now.timing.value();
  const auto reason = old.device_key != run.device.key
                          ? fmt::format("the device was {}, now {}", old.device_key, run.device.key)
                          : why_incomparable(was, is);
  if (!reason.empty()) return {.result = Outcome::incomparable, .reason = reason};

  auto verdict = judge_time(was, is, rule_for(now, run));
  if (now.gates && !now.gates->time) {
    verdict.result = Outcome::same;
    verdict.threshold_pct.reset();
    verdict.reason.clear();
  }
  verdict.notes = differences(old, now, run.provenance_of(now));
  verdict.baseline_rounds_ns = was.rounds_ns;
  verdict.baseline_commit = old.provenance.commit;
  return verdict;
}

Verdict judge_case(const CaseResult& now, const OldCases::Entry* old, const Results& run) {
  auto verdict = old == nullptr ? Verdict{.result = Outcome::is_new} : compare_with(*old, now, run);
  const auto* other =
      old != nullptr && verdict.result != Outcome::incomparable ? &old->result : nullptr;
  std::optional<double> noise_pct;
  if (!verdict.interval_pct.empty())
    noise_pct = (verdict.interval_pct[1] - verdict.interval_pct[0]) / 2;
  if (!now.gates) return verdict;
  for (const auto& gate : now.gates->metrics) {
    const auto state = verdict.gates.emplace_back(apply_gate(gate, now, other, noise_pct)).state;
    if (state == GateState::failed) verdict.result = Outcome::regressed;
    if (state == GateState::undecided && verdict.result != Outcome::regressed)
      verdict.result = Outcome::undecided;
  }
  return verdict;
}

}  // namespace

void OldCases::add(Results results) {
  for (auto& result : results.cases) {
    if (result.status != Status::ok) continue;
    auto& entry = entries_[result.id];
    entry.device_key = results.device.key;
    entry.provenance = results.provenance_of(result);
    entry.result = std::move(result);
  }
}

const OldCases::Entry* OldCases::find(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

TimeRule rule_for(const CaseResult& result, const Results& run) {
  const double usual = default_threshold_pct(run.device.kind);
  return {result.gates ? result.gates->time_pct.value_or(usual) : usual, run.cases.size()};
}

void judge_resources(Results& run, const OldCases& old) {
  for (auto& result : run.cases) {
    if (result.status != Status::ok || !result.gates) continue;
    const auto* entry = old.find(result.id);
    Verdict verdict{.result = Outcome::same};
    for (const auto& gate : result.gates->metrics) {
      if (!contains(resource_metrics(), gate.metric)) continue;
      auto& applied = verdict.gates.emplace_back(
          apply_gate(gate, result, entry != nullptr ? &entry->result : nullptr, {}));
      if (applied.state == GateState::failed) verdict.result = Outcome::regressed;
      if (applied.state != GateState::passed || !gate.worse_pct || entry != nullptr) continue;
      applied = {gate.metric, GateState::unevaluated,
                 gate.metric + " is gated against a baseline, and there is none"};
    }
    result.verdict = verdict;
  }
}

void judge_run(Results& run, const OldCases& old) {
  std::set<std::string> present;
  for (auto& result : run.cases) {
    present.insert(result.id);
    result.verdict.reset();
    if (result.status == Status::ok) result.verdict = judge_case(result, old.find(result.id), run);
  }
  for (const auto& [id, entry] : old.entries()) {
    if (present.contains(id) || (run.selection && !run.selection->expects(id))) continue;
    run.cases.push_back({.id = id,
                         .status = Status::skipped,
                         .reason = "the old side has it, and this run does not",
                         .verdict = Verdict{.result = Outcome::missing}});
  }
}

}  // namespace gpubench::judge
