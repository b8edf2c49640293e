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
// On the host device, so much load from others slows a core that shares its hardware with them.
constexpr double busy_cores = 0.3;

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
  const double wild = std::log1p(rule.threshold_pct / 100);
  auto change = stats::compare_rounds(old, now, wild);
  // Pairing takes out what the sides share, at the cost of half the degrees of freedom. Whichever
  // is more precise is used, and the choice is paid for with half the error rate.
  const bool paired = rule.paired && old.size() == now.size();
  if (paired) {
    const auto pairs = stats::compare_pairs(old, now, wild);
    const double strict = error_rate(true, now.size(), rule.cases);
    if (pairs.half_width(strict).value_or(HUGE_VAL) < change.half_width(strict).value_or(HUGE_VAL))
      change = pairs;
  }
  const double estimate = percent(change.estimate);
  const bool past_threshold = std::abs(estimate) > rule.threshold_pct * (1 + 1e-9);
  const double alpha = error_rate(past_threshold, now.size(), rule.cases) / (paired ? 2 : 1);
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

/// The fresh rounds were not picked for looking slow, so they need no allowance for other cases.
bool is_confirmed(const Timing& old, const Timing& now, double tick, const TimeRule& rule) {
  const auto fresh = [&](const Timing& side) {
    return stats::Values(side.rounds_ns.begin() + now.confirm_from, side.rounds_ns.end());
  };
  if (std::ssize(fresh(now)) < confirming_rounds) return false;
  const auto confirms = [&](const stats::Values& before, bool paired) {
    return compare(before, fresh(now), tick, {rule.threshold_pct, 1, paired}).result ==
           Outcome::regressed;
  };
  return confirms(old.rounds_ns, false) ||
         (rule.paired && old.rounds_ns.size() == now.rounds_ns.size() &&
          confirms(fresh(old), true));
}

/// Set if the SM clock moved, and the cycles are shown to have stayed within the threshold.
std::string clock_explanation(const Timing& old, const Timing& now, const TimeRule& rule) {
  if (old.rounds_cycles.empty() || now.rounds_cycles.empty() || old.rounds_mhz.empty() ||
      now.rounds_mhz.empty())
    return {};
  const auto cycles = compare(old.rounds_cycles, now.rounds_cycles, 0, rule);
  if (cycles.result != Outcome::same || *cycles.change_pct < -rule.threshold_pct) return {};
  const double was = stats::median(old.rounds_mhz);
  const auto away = [&](double mhz) {
    return 100 * std::abs(mhz - was) > was * rule.threshold_pct / 2;
  };
  if (std::ranges::count_if(now.rounds_mhz, away) < 2) return {};
  return fmt::format(
      "the clock moved, from {:.0f} to {:.0f} MHz, and the cycles did not ({:+.2f}%)", was,
      stats::mean(now.rounds_mhz), *cycles.change_pct);
}

}  // namespace

double error_rate(bool claims_change, std::size_t rounds, std::size_t cases) {
  return stats::look_share(rounds) *
         (claims_change ? run_error_rate / static_cast<double>(cases) : case_error_rate);
}

double default_threshold_pct(DeviceKind kind) { return kind == DeviceKind::host ? 10 : 2; }

std::string why_incomparable(const Timing& old, const Timing& now) {
  Strings reasons;
  const auto check = [&](const char* name, const std::string& was, const std::string& is) {
    if (was != is) reasons.push_back(fmt::format("{} was {}, now {}", name, was, is));
  };
  const auto method = [](const Timing& side) {
    return name_of(side.method) + (side.fence ? " with a fence" : "");
  };
  check("method", method(old), method(now));
  check("restore", name_of(old.restore), name_of(now.restore));
  if (!reasons.empty() && !now.adjusted.empty()) reasons.back() += ", since " + now.adjusted;
  check("cache", name_of(old.cache), name_of(now.cache));
  check("pace", name_of(old.pace), name_of(now.pace));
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
  const auto explain = [&](Outcome result, const std::string& reason) {
    verdict.result = result;
    verdict.reason = reason;
    verdict.explained = true;
    return verdict;
  };
  if (!now.disturbance.empty()) return explain(Outcome::undecided, now.disturbance);
  if (!old.disturbance.empty())
    return explain(Outcome::undecided, "on the old side, " + old.disturbance);
  if (verdict.result == Outcome::same) return verdict;
  if (const auto moved = rule.paired ? "" : clock_explanation(old, now, rule); !moved.empty()) {
    return rule.code_unchanged
               ? explain(Outcome::same, moved)
               : explain(Outcome::undecided,
                         moved + "; the code changed too, so pair the run with --against");
  }
  if (verdict.result != Outcome::regressed) return verdict;
  if (rule.code_unchanged && now.other_cores >= busy_cores) {
    return explain(Outcome::undecided,
                   fmt::format("the code is unchanged, and other programs kept {:g} cores busy",
                               now.other_cores));
  }
  if (now.confirm_from > 0 && !is_confirmed(old, now, tick, rule)) {
    verdict.result = Outcome::undecided;
    verdict.reason = fmt::format("it looked slower, but {} did not confirm that",
                                 count_of(now.rounds_ns.size() - now.confirm_from, "fresh round"));
  }
  return verdict;
}

}  // namespace gpubench::judge
