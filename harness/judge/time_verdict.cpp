#include "judge/time_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stats/change.hpp"

namespace gpubench::judge {
namespace {

// A claim of change shares one error rate with all cases of the run, since one false alarm fails
// the job. A claim of sameness has its own: other cases do not make a miss more likely.
constexpr double run_error_rate = 0.01;
constexpr double case_error_rate = 0.05;

double percent(double log_ratio) { return 100 * std::expm1(log_ratio); }

/// A file that does not give the timer's step may still show a coarse one in its rounds.
double tick_ns(const Timing& old, const Timing& now) {
  if (old.tick_ns > 0 || now.tick_ns > 0 || now.method == Method::host)
    return std::max(old.tick_ns, now.tick_ns);
  const auto chunk = static_cast<double>(std::max<std::int64_t>(now.chunk, 1));
  auto chunks_ns = old.rounds_ns;
  append(chunks_ns, now.rounds_ns);
  for (double& ns : chunks_ns) ns *= chunk;
  const double step = stats::timer_step(chunks_ns);
  return step >= 512 ? step / chunk : 0;
}

Verdict compare(const stats::Values& old, const stats::Values& now, double tick,
                const TimeRule& rule) {
  Verdict verdict{.threshold_pct = rule.threshold_pct};
  if (std::ranges::min(old) <= 0 || std::ranges::min(now) <= 0) {
    verdict.reason = "a time is zero; raise the chunk";
    return verdict;
  }
  const auto change = stats::compare_rounds(old, now, std::log1p(rule.threshold_pct / 100));
  const double estimate = percent(change.estimate);
  const bool past_threshold = std::abs(estimate) > rule.threshold_pct * (1 + 1e-9);
  const double alpha =
      stats::look_share(now.size()) *
      (past_threshold ? run_error_rate / static_cast<double>(rule.cases) : case_error_rate);
  verdict.change_pct = round_digits(estimate, 6);
  const auto half_width = change.half_width(alpha);
  if (!half_width) {
    verdict.reason = "one round shows no spread; each side needs at least two";
    return verdict;
  }

  const double tick_pct = 100 * tick / stats::median(old) * (1 + 1e-6);
  // The bound keeps a hopeless interval finite.
  const double low = std::max(percent(change.estimate - *half_width) - tick_pct, -100.0);
  const double high = std::min(percent(change.estimate + *half_width) + tick_pct, 1e12);
  verdict.interval_pct = {round_digits(low, 6), round_digits(high, 6)};
  verdict.confidence_pct = round_digits(100 * (1 - alpha), 9);
  if (past_threshold && low > 0) {
    verdict.result = Outcome::regressed;
  } else if (past_threshold && high < 0) {
    verdict.result = Outcome::improved;
  } else if (high < rule.threshold_pct) {
    verdict.result = Outcome::same;
  } else if (tick_pct > rule.threshold_pct / 2) {
    verdict.reason =
        fmt::format("one step of the timer is {:.2g}% of a sample; raise the chunk", tick_pct);
  } else {
    verdict.reason = fmt::format(
        "after {} the precision is {:.3g}%, which cannot place the change against {:g}%",
        count_of(now.size(), "round"), high - estimate, rule.threshold_pct);
  }
  return verdict;
}

}  // namespace

double default_threshold_pct(DeviceKind kind) { return kind == DeviceKind::host ? 10 : 2; }

std::string why_incomparable(const Timing& old, const Timing& now) {
  Strings reasons;
  const auto check = [&](const char* name, const std::string& was, const std::string& is) {
    if (was != is) reasons.push_back(fmt::format("{} was {}, now {}", name, was, is));
  };
  check("method", name_of(old.method), name_of(now.method));
  check("cache", name_of(old.cache), name_of(now.cache));
  check("pace", name_of(old.pace), name_of(now.pace));
  check("restore", name_of(old.restore), name_of(now.restore));
  check("fill", old.fill.empty() ? "the default" : old.fill,
        now.fill.empty() ? "the default" : now.fill);
  check("seed", std::to_string(old.seed), std::to_string(now.seed));
  if (old.chunk > 0 && now.chunk > 0 && !(old.chunk_auto && now.chunk_auto)) {
    check("chunk", std::to_string(old.chunk), std::to_string(now.chunk));
  }
  return join(reasons, "; ");
}

Verdict judge_time(const Timing& old, const Timing& now, const TimeRule& rule) {
  const double tick = tick_ns(old, now);
  auto verdict = compare(old.rounds_ns, now.rounds_ns, tick, rule);
  if (verdict.result != Outcome::regressed || now.confirm_from == 0) return verdict;

  // The fresh rounds were not picked for looking slow, so they need no allowance for other cases.
  const stats::Values fresh(now.rounds_ns.begin() + now.confirm_from, now.rounds_ns.end());
  if (std::ssize(fresh) < confirming_rounds ||
      compare(old.rounds_ns, fresh, tick, {rule.threshold_pct}).result != Outcome::regressed) {
    verdict.result = Outcome::undecided;
    verdict.reason = fmt::format("it looked slower, but {} did not confirm that",
                                 count_of(fresh.size(), "fresh round"));
  }
  return verdict;
}

}  // namespace gpubench::judge
