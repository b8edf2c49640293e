#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/terminal.hpp"
#include "stats/summary.hpp"

namespace gpubench::report {
namespace {

std::string signed_number(double value) {
  const double size = std::abs(value);
  if (size >= 1e5) return fmt::format("{:+.0e}", value);
  return fmt::format("{:+.{}f}", value, size >= 100 ? 0 : size >= 10 ? 1 : 2);
}

std::string change_text(const Verdict& verdict) {
  if (!verdict.change_pct) return {};
  auto text = format_change(*verdict.change_pct);
  if (verdict.interval_pct.size() != 2) return text;
  return fmt::format("{} [{}, {}]", text, signed_number(verdict.interval_pct[0]),
                     signed_number(verdict.interval_pct[1]));
}

Grid::Cell verdict_cell(const CaseResult& result) {
  if (is_failure(result.status)) return {name_of(result.status), Tone::bad};
  if (!result.verdict)
    return {name_of(result.status), result.skip_passes ? Tone::dim : Tone::warning};
  const auto outcome = result.verdict->result;
  if (outcome == Outcome::regressed) return {name_of(outcome), Tone::bad};
  if (outcome == Outcome::same && !result.verdict->threshold_pct)
    return {"time not gated", Tone::dim};
  return {name_of(outcome),
          outcome == Outcome::same || outcome == Outcome::improved ? Tone::good : Tone::warning};
}

std::string outliers_text(const Timing& timing) {
  if (!timing.samples || timing.samples->outliers == 0) return {};
  return fmt::format("{}/{}", timing.samples->outliers, timing.samples->count);
}

/// All that there is to say about a case beyond its row.
Strings remarks(const CaseResult& result) {
  Strings notes = result.notes;
  if (result.verdict) append(notes, result.verdict->notes);
  if (result.telemetry && !result.telemetry->throttled_by.empty())
    notes.push_back("the GPU was throttled by " + join(result.telemetry->throttled_by, " and "));
  return notes;
}

/// The gates and baselines that the change itself edited, which its reviewer should know of.
std::string edits(const Results& run) {
  std::map<std::string, Strings> cases;
  for (const auto& result : run.cases) {
    for (const auto& edit : result.verdict ? result.verdict->edits : Strings{})
      cases[edit].push_back(result.id);
  }
  std::string text;
  for (const auto& old : run.compared_with) {
    if (old.edited) text += wrap("the baseline " + old.source, 2, 4);
  }
  for (const auto& [edit, ids] : cases)
    text +=
        wrap(fmt::format("{} ({})", edit, ids.size() == 1 ? ids[0] : count_of(ids.size(), "case")),
             2, 4);
  return text.empty() ? "" : "\nedited by this change:\n" + text;
}

/// Remarks that hold for every measured case, such as a new driver, and so are said once.
Strings common_remarks(const Results& run) {
  std::optional<Strings> common;
  std::size_t measured = 0;
  for (const auto& result : run.cases) {
    if (result.status != Status::ok) continue;
    ++measured;
    const auto own = remarks(result);
    if (!common) common = own;
    std::erase_if(*common, [&](const auto& note) { return !contains(own, note); });
  }
  return measured > 1 ? common.value_or(Strings{}) : Strings{};
}

}  // namespace

void add_findings(Grid& grid, const CaseResult& result) {
  grid.add_note(result.reason);
  if (!result.verdict) return;
  const auto& verdict = *result.verdict;
  grid.add_note(verdict.reason);
  grid.add_note(verdict.accepted);
  if (verdict.result != Outcome::same) grid.add_note(verdict.waived);
  if (verdict.result == Outcome::regressed && verdict.is_past_threshold() && result.timing &&
      !verdict.baseline_rounds_ns.empty()) {
    const auto at =
        verdict.baseline_commit.empty() ? "" : " at " + verdict.baseline_commit.substr(0, 12);
    grid.add_note(fmt::format("was {}{}, now {}; the threshold is {:g}%",
                              format_time(stats::median(verdict.baseline_rounds_ns)), at,
                              format_time(result.timing->time_ns), *verdict.threshold_pct));
  }
  for (const auto& gate : verdict.gates) {
    if (gate.state != GateState::passed)
      grid.add_note(fmt::format("gate {}: {}", name_of(gate.state), gate.message));
  }
}

std::string format_change(double percent) { return signed_number(percent) + "%"; }

std::string format_throughput(const CaseResult& result) {
  // Where a case knows both, the rate that is nearer a GPU's peak says more.
  constexpr double balance_flops_per_byte = 10;
  const bool compute =
      result.work && result.work->flops > balance_flops_per_byte * result.work->bytes;
  for (const auto& [metric, unit] : {std::pair{"gpu_gib_s", "GiB/s"},
                                     {"host_gib_s", "GiB/s"},
                                     {"gpu_tflop_s", "TFLOP/s"},
                                     {"host_gflop_s", "GFLOP/s"},
                                     {"items_s", "items/s"}}) {
    const auto found = result.metrics.find(metric);
    if (found == result.metrics.end() || (compute && mentions(metric, "gib"))) continue;
    return fmt::format(
        "{} {}",
        found->second < 1e5 ? format_number(found->second) : fmt::format("{:.3g}", found->second),
        unit);
  }
  return {};
}

std::string format_spread(const Timing& timing) {
  if (timing.rounds_ns.size() < 2) return {};
  const double spread = stats::spread_pct(timing.rounds_ns);
  return fmt::format("{:.{}f}%", spread, spread < 10 ? 2 : 1);
}

std::string case_table(const Results& run, const Style& style) {
  Grid grid({"case", ">time", ">spread", ">outliers", ">throughput", ">change", "verdict"});
  const auto common = common_remarks(run);
  for (const auto& result : run.cases) {
    std::vector<Grid::Cell> cells(7);
    cells[0] = result.id;
    if (result.timing) {
      cells[1] = format_time(result.timing->time_ns);
      cells[2] = format_spread(*result.timing);
      cells[3] = outliers_text(*result.timing);
      cells[4] = format_throughput(result);
    }
    if (result.verdict) cells[5] = change_text(*result.verdict);
    cells[6] = verdict_cell(result);
    grid.add_row(std::move(cells));
    add_findings(grid, result);
    for (const auto& note : remarks(result)) {
      if (!contains(common, note)) grid.add_note(note);
    }
  }
  auto text = grid.render(style);
  for (const auto& note : common) text += wrap("all cases: " + note, 0, 4);
  if (!run.other_users.empty())
    text += wrap("the GPU is also held by " + join(run.other_users, ", "), 0, 4);
  return text + edits(run);
}

}  // namespace gpubench::report
