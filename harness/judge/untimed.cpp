#include "judge/untimed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "judge/cross_checks.hpp"
#include "judge/differences.hpp"
#include "model/architecture.hpp"
#include "util/quantities.hpp"

namespace gpubench::judge {
namespace {

// One delay spoils any of these in a round, so only the least of several is believed.
constexpr std::size_t least_readings = 3;
constexpr double least_mean_growth = 2;
constexpr double least_added_ns = 50 * microsecond;

constexpr const char* old_code_remedy =
    ", so the comparison lacks that change; build or install from clean, or run `baseline update "
    "--all` if it is meant to stay so";
constexpr const char* shared_remedy =
    ", so the comparison lacks that change; use a stored baseline";

/// The host's time to launch one operation; 0 if it is not known.
double launch_ns(const CaseResult& result) {
  const auto& timing = result.timing.value();
  const auto median = result.metrics.find("host_overhead_ms");
  if (median == result.metrics.end() || timing.setup.chunk == 0) return 0;
  const auto rounds = result.metric_rounds.find(median->first);
  const bool has_rounds = rounds != result.metric_rounds.end() && !rounds->second.empty();
  return (has_rounds ? std::ranges::min(rounds->second) : median->second) * millisecond /
         static_cast<double>(timing.setup.chunk);
}

/// The median passes over the processes in which the code is far slower.
std::string slow_rounds(const Timing& old, const Timing& now, double accepted_pct) {
  const double slowest_ns = std::ranges::max(old.rounds_ns);
  auto slow = now.rounds_ns;
  std::erase_if(slow, [&](double ns) {
    return !has_grown(std::max(slowest_ns, now.time_ns), ns, accepted_pct, 0);
  });
  if (slow.size() < least_readings) return {};
  return fmt::format(
      "{} of its {} rounds take {} or more, and the baseline's took {} at most; look for a choice "
      "that differs between processes, or for a mode that an earlier test leaves on",
      slow.size(), now.rounds_ns.size(), format_time(std::ranges::min(slow)),
      format_time(slowest_ns));
}

/// A product whose own hash the baseline has is kept on purpose, as a release is.
bool lacks_the_change(const Product& now, const CaseResult& old) {
  if (now.behind.empty()) return false;
  const auto was = std::ranges::find(old.products, now.name, &Product::name);
  if (was != old.products.end())
    return was->sources != now.sources && (now.hash.empty() || was->hash != now.hash);
  // Another tool's file does not say which sources it measured.
  return now.unlike_other_side || (old.timing && old.timing->imported && !now.hash.empty());
}

}  // namespace

std::string old_code_used(const CaseResult& old, const CaseResult& now) {
  for (const auto& product : now.products) {
    if (!product.is_shared_by_pair() && lacks_the_change(product, old))
      return product.behind + old_code_remedy;
  }
  return {};
}

std::string unseen_build_change(const CaseResult& old, const CaseResult& now) {
  if (auto used = old_code_used(old, now); !used.empty()) return used;
  for (const auto& product : now.products) {
    if (lacks_the_change(product, old)) return product.behind + shared_remedy;
  }
  if (!old.code || !now.code) return {};
  if (now.code->optimisation == no_optimisation && old.code->optimisation.starts_with("-O"))
    return fmt::format(
        "the project compiled this code with {} and now has no -O flag, which gpubench's own -O3 "
        "hides; check its build type",
        old.code->optimisation);
  if (const auto arch = parse_arch(now.code->project_arch);
      arch && (old.code->project_arch == as_built || arch < parse_arch(old.code->project_arch)))
    return fmt::format(
        "the project now compiles this code for only {0}, which gpubench's own target hides; set "
        "arch = \"{0}\" to time that",
        now.code->project_arch);
  for (const auto& [name, flags] : now.code->sources) {
    const auto was = old.code->sources.find(name);
    if (was == old.code->sources.end() || was->second == flags || was->second == not_built)
      continue;
    if (flags == not_built)
      return fmt::format(
          "the project no longer compiles {}; name the source that it has now, or 'link' its "
          "library",
          name);
    if (flags == as_built || was->second == as_built) continue;
    return fmt::format(
        "the project's own flags for {} went from '{}' to '{}', and it is timed with those of the "
        "first source; put it first, or 'link' the project's library",
        name, was->second, flags);
  }
  return {};
}

std::string untimed_growth(const CaseResult& old, const CaseResult& now, double accepted_pct) {
  const double accepted = 1 + accepted_pct / 100;
  const auto& was = old.timing.value();
  const auto& is = now.timing.value();
  if (auto change = unseen_build_change(old, now); !change.empty()) return change;
  if (auto slow = slow_rounds(was, is, accepted_pct); !slow.empty()) return slow;
  // This is CPU time, which no delay adds to.
  if (is.left_behind_ns > least_mean_growth * accepted * (was.time_ns + was.left_behind_ns)) {
    return fmt::format(
        "each operation leaves {} of work to another thread, which is not timed; wait for that "
        "thread in the call",
        format_time(is.left_behind_ns));
  }
  auto cross_check = failed_cross_check(was, is, accepted_pct);
  if (is.rounds_ns.size() < least_readings) return cross_check;
  // The code's hash leaves out data and indirectly loaded libraries, so it excuses none of these.
  if (const double was_ns = std::max(was.least_mean_ns, was.time_ns);
      was.least_mean_ns > 0 && is.least_mean_ns > least_mean_growth * accepted * was_ns) {
    return fmt::format(
        "a few samples of every round are far slower, so the mean went from {} to {}; if the code "
        "does extra work now and then, set 'chunk' to a multiple of its period",
        format_time(was_ns), format_time(is.least_mean_ns));
  }
  if (was.first_ns > 0 &&
      has_grown(std::max(was.first_ns, was.time_ns), is.first_ns, accepted_pct, least_added_ns)) {
    return fmt::format(
        "the first operation went from {} to {}, and later ones did not; if they skip work that it "
        "does, reset their state in the operation",
        format_time(was.first_ns), format_time(is.first_ns));
  }
  const bool hides_the_host = is.setup.method != Method::stream && is.setup.method != Method::host;
  if (hides_the_host && launch_ns(old) > 0 &&
      has_grown(std::max(launch_ns(old), is.time_ns), launch_ns(now), accepted_pct,
                least_added_ns)) {
    return fmt::format(
        "the host's time to launch an operation went from {} to {}, which is far longer than the "
        "GPU's, and {} hides it",
        format_time(launch_ns(old)), format_time(launch_ns(now)),
        is.setup.method == Method::graph ? "a graph"
                                         : "the " + name_of(is.setup.method) + " method");
  }
  return cross_check;
}

}  // namespace gpubench::judge
