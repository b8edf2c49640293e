#include "report/profile_words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace gpubench::report {
namespace {

/// The case that holds the counters of a command's kernel.
const CaseResult* part_for(const Results& run, const CaseResult& whole, const Total& kernel) {
  const auto part = std::ranges::find_if(run.cases, [&](const CaseResult& each) {
    if (!each.id.starts_with(whole.id + "/kernel=") || each.profile || !each.diagnosis ||
        !each.code || !each.code->main)
      return false;
    auto launch = kernel.launch.value_or(KernelLaunch{});
    launch.kernel = kernel.name;
    return *each.code->main == launch;
  });
  return part == run.cases.end() ? nullptr : &*part;
}

Conclusion conclude(const Results& run, const CaseResult& result) {
  Conclusion conclusion{result.id, result.diagnosis ? result.diagnosis->reason : "",
                        fixes_of(result)};
  const auto summary = result.profile->summary.value_or(TraceSummary{});
  if (result.diagnosis || summary.span_ns <= 0) return conclusion;
  for (const auto& kernel : summary.kernels) {
    const auto* part = part_for(run, result, kernel);
    for (auto fix : part != nullptr ? part->diagnosis->fixes : std::vector<Finding>{}) {
      fix.measured = fmt::format("in {}, {}", clip(kernel.name, 60), fix.measured);
      fix.share_pct *= std::min(1.0, kernel.share_ns() / summary.span_ns);
      if (fix.share_pct >= 0.5) conclusion.fixes.push_back(std::move(fix));
    }
  }
  std::ranges::stable_sort(conclusion.fixes, std::greater{}, &Finding::share_pct);
  const auto pct = [&](double ns) { return 100 * ns / summary.span_ns; };
  const double alone = summary.transfer_ns - summary.overlap_ns;
  if (summary.span_ns - summary.busy_ns > std::max(summary.kernel_ns, alone) &&
      !summary.idle.empty()) {
    conclusion.bottleneck =
        fmt::format("the host: the GPU is idle for {:.0f}% of the time, mostly through {}",
                    100 - pct(summary.busy_ns), summary.idle[0].name);
  } else if (alone > summary.kernel_ns || summary.kernels.empty()) {
    conclusion.bottleneck =
        fmt::format("copies and memsets, which run alone for {:.0f}% of the time",
                    pct(summary.busy_ns - summary.kernel_ns));
  } else {
    const auto& hottest = summary.kernels[0];
    const auto* part = part_for(run, result, hottest);
    conclusion.bottleneck = fmt::format(
        "the kernel {}, with {:.0f}% of the time{}", clip(hottest.name, 60),
        pct(hottest.share_ns()), part != nullptr ? ", which is " + part->diagnosis->reason : "");
  }
  return conclusion;
}

}  // namespace

std::vector<Conclusion> conclusions_of(const Results& run) {
  std::vector<Conclusion> conclusions;
  for (const auto& result : run.cases) {
    if (!result.profile || result.status != Status::ok) continue;
    if (auto conclusion = conclude(run, result); !conclusion.bottleneck.empty())
      conclusions.push_back(std::move(conclusion));
  }
  return conclusions;
}

Strings timeline_facts(const TraceSummary& summary) {
  if (summary.span_ns <= 0) return {};
  Strings facts{fmt::format("GPU: busy for {} of {} ({:.0f}%)", format_time(summary.busy_ns),
                            format_time(summary.span_ns), 100 * summary.busy_ns / summary.span_ns)};
  Strings idle;
  for (const auto& cause : summary.idle)
    idle.push_back(fmt::format("{} {:.3g}%", cause.name, cause.pct));
  if (!idle.empty()) facts.push_back("idle: " + join(idle, ", "));
  if (summary.transfer_ns > 0) {
    facts.push_back(fmt::format(
        "overlap: {:.0f}% of the {} of copies to and from the host runs beside a kernel",
        100 * summary.overlap_ns / summary.transfer_ns, format_time(summary.transfer_ns)));
  }
  return facts;
}

LineFigures figures_of(Metrics counts, const Metrics& stalls, double all_samples) {
  LineFigures figures;
  if (!stalls.empty() && all_samples > 0) {
    figures.samples = fmt::format("{:.1f}%", 100 * sum_of(stalls) / all_samples);
    figures.stall =
        std::ranges::max_element(stalls, {}, [](const auto& entry) { return entry.second; })->first;
  }
  if (counts["executed"] > 0) {
    figures.executed = format_count(counts["executed"]);
    figures.threads = fmt::format("{:.0f}", counts["threads"] / counts["executed"]);
  }
  auto& worst = figures.worst_excess;
  for (const auto& [unit, space] :
       {std::pair<std::string, const char*>{"sectors", "global"}, {"wavefronts", "shared"}}) {
    const double ideal = counts["ideal_" + unit];
    if (ideal <= 0 || counts[unit] / ideal <= worst) continue;
    worst = counts[unit] / ideal;
    figures.excess = fmt::format("{} {:.1f}x", space, worst);
  }

  return figures;
}

std::string instruction_text(const Instruction& instruction) {
  return trim(fmt::format("0x{:04x}  {}", instruction.offset, instruction.text));
}

}  // namespace gpubench::report
