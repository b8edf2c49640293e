#include <fmt/core.h>

#include <algorithm>

#include "diagnose/listing.hpp"
#include "report/profile_words.hpp"
#include "report/samples.hpp"
#include "report/terminal.hpp"
#include "stats/summary.hpp"

namespace gpubench::report {
namespace {

constexpr std::size_t most_rows = 8;

std::string indented(const Strings& lines) {
  std::string text;
  for (const auto& line : lines) text += wrap(line, 2, 4);
  return text;
}

std::string totals_table(const char* heading, const std::vector<Total>& totals,
                         const Style& style) {
  if (totals.empty()) return {};
  Grid grid({heading, ">count", ">total", ">mean", ">bytes", "launch", ">regs", ">occupancy"});
  for (std::size_t i = 0; i < std::min(totals.size(), most_rows); ++i) {
    const auto& total = totals[i];
    const auto& launch = total.launch;
    grid.add_row(
        {clip(total.name, 96), std::to_string(total.count), format_time(total.ns),
         format_time(total.ns / static_cast<double>(std::max<std::int64_t>(total.count, 1))),
         total.bytes > 0 ? format_bytes(total.bytes) : "",
         launch ? format_extent(launch->grid) + " of " + format_extent(launch->block) : "",
         launch ? std::to_string(launch->registers) : "",
         total.occupancy_pct ? fmt::format("{:.0f}%", *total.occupancy_pct) : ""});
  }
  return "\n" + grid.render(style);
}

std::string timeline_text(const TraceSummary& summary, const Style& style) {
  Grid gaps({"idle at", ">for", "cause"});
  for (const auto& gap : summary.gaps) {
    gaps.add_row({format_time(gap.at_ns), format_time(gap.ns), name_of(gap.cause)});
    gaps.add_note(gap.detail);
  }
  return indented(timeline_facts(summary)) + totals_table("kernel", summary.kernels, style) +
         totals_table("copy", summary.copies, style) +
         totals_table("range (GPU time)", summary.ranges, style) +
         totals_table("call", summary.calls, style) +
         (gaps.empty() ? "" : "\n" + gaps.render(style));
}

/// The indices of the heaviest few, in their own order.
template <class T>
std::vector<std::size_t> heaviest(const std::vector<T>& items, std::size_t most) {
  Metrics all;
  double samples = 0;
  for (const auto& item : items) {
    samples += sum_of(item.stalls);
    for (const auto& [name, count] : item.counts) all[name] += count;
  }
  const double cycles = std::max(diagnose::cycles_of(all), 1.0);
  std::vector<std::pair<double, std::size_t>> weights;
  for (const auto& item : items)
    weights.emplace_back(
        -sum_of(item.stalls) / std::max(samples, 1.0) - diagnose::cycles_of(item.counts) / cycles,
        weights.size());
  std::ranges::sort(weights);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < std::min(most, weights.size()); ++i)
    chosen.push_back(weights[i].second);
  std::ranges::sort(chosen);
  return chosen;
}

std::string listing_text(const KernelListing& listing, const Style& style) {
  Grid grid({clip(listing.kernel, 40), ">samples", "stall", ">executed", ">threads", "of ideal"});
  const auto add = [&, samples = diagnose::samples_in(listing.lines)](const std::string& label,
                                                                      const auto& item, Tone tone) {
    const auto figures = figures_of(item.counts, item.stalls, samples);
    grid.add_row({{label, tone},
                  figures.samples,
                  figures.stall,
                  figures.executed,
                  figures.threads,
                  figures.excess});
  };
  for (const auto index : heaviest(listing.lines, most_rows)) {
    const auto& line = listing.lines[index];
    if (line.line > 0 || (!line.instructions.empty() && !line.instructions[0].callee.empty()))
      add(clip(diagnose::place_of(line) + "  " + line.text, 98), line, Tone::plain);
    for (const auto i : heaviest(line.instructions, 3))
      add(clip("  " + instruction_text(line.instructions[i]), 40), line.instructions[i], Tone::dim);
  }
  return "\n" + grid.render(style) + indented(listing.notes);
}

std::string telemetry_text(const std::vector<GpuSample>& samples, const Style& style) {
  std::map<std::string, std::vector<double>> series;
  for (const auto& sample : samples) {
    for (const auto& [name, value] : sample.values) series[name].push_back(value);
  }
  Grid grid({"telemetry", ">lowest", ">median", ">highest"});
  for (auto& [name, values] : series) {
    std::ranges::sort(values);
    grid.add_row({name, format_reading(name, values.front()),
                  format_reading(name, stats::median(values)),
                  format_reading(name, values.back())});
  }
  return grid.empty() ? "" : "\n" + grid.render(style);
}

std::string conclusion_text(const Conclusion& conclusion, const Style& style) {
  auto text = "\n" + style.paint("bottleneck", Tone::warning) +
              wrap(" of " + conclusion.id + ": " + conclusion.bottleneck, 10, 4).substr(10);
  for (std::size_t i = 0; i < std::min(conclusion.fixes.size(), most_rows); ++i) {
    const auto& fix = conclusion.fixes[i];
    text += wrap(fmt::format("{}. {}", i + 1, fix.measured), 2, 5) +
            wrap(fmt::format("fix: {} (up to about {:.2g}% of the time)", fix.fix, fix.share_pct),
                 5, 7);
  }
  return conclusion.fixes.empty() ? text + "  nothing stands out to fix\n" : text;
}

}  // namespace

std::string profile_text(const Results& run, const Style& style) {
  std::string text;
  for (const auto& result : run.cases) {
    Strings heading{result.status != Status::ok ? name_of(result.status)
                    : result.timing             ? format_time(result.timing->time_ns)
                                                : "",
                    format_throughput(result)};
    text += "\n" + style.paint(result.id, is_failure(result.status) ? Tone::bad : Tone::good) +
            "  " + trim(join(heading, "  ")) + "\n";
    text += indented(findings_of(result)) + indented(remarks_of(result));
    if (result.diagnosis)
      text += indented({result.diagnosis->reason}) + indented(diagnosis_facts(*result.diagnosis));
    if (!result.profile) {
      for (const auto& fix : fixes_of(result)) text += indented({"fix: " + finding_text(fix)});
      continue;
    }
    if (result.profile->summary) text += timeline_text(*result.profile->summary, style);
    for (const auto& listing : result.profile->listings) text += listing_text(listing, style);
  }
  // Counters that the user chose have no diagnosis to stand in.
  const bool diagnosed = std::ranges::any_of(run.cases, [](const CaseResult& result) {
    return result.diagnosis && !result.diagnosis->facts.empty();
  });
  if (const auto counters = diagnosed ? counter_problems(run, style) : counter_table(run, style);
      !counters.empty())
    text += "\n" + counters;
  const auto conclusions = conclusions_of(run);
  if (run.engine == Engine::monitor || conclusions.empty())
    text += telemetry_text(run.telemetry, style);
  for (const auto& conclusion : conclusions) text += conclusion_text(conclusion, style);
  return text;
}

}  // namespace gpubench::report
