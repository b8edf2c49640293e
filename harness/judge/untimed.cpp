#include "judge/untimed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "judge/differences.hpp"
#include "util/quantities.hpp"

namespace gpubench::judge {
namespace {

// One delay spoils any of these in a round, so only the least of several is believed, and only
// where it has grown by far more than one host differs from another.
constexpr std::size_t least_readings = 3;
constexpr double least_growth = 3;
constexpr double least_mean_growth = 2;
constexpr double least_added_ns = 50 * microsecond;

bool has_grown(double was_ns, double is_ns, double accepted_pct, double added_ns = least_added_ns) {
  return is_ns > least_growth * (1 + accepted_pct / 100) * was_ns && is_ns > was_ns + added_ns;
}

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

/// A product that was just as far behind for the baseline is kept on purpose, as a release is.
bool lacks_the_change(const Product& now, const CaseResult& old) {
  if (now.behind.empty()) return false;
  const auto was = std::ranges::find(old.products, now.name, &Product::name);
  return was == old.products.end()
             ? now.unlike_other_side
             : was->sources != now.sources && (now.hash.empty() || was->hash != now.hash);
}

struct CrossCheckRule {
  double CrossChecks::* reading;
  double least_added_ns;
  const char* message;  ///< It gets the old reading and the new one.
};

constexpr std::array cross_check_rules{
    CrossCheckRule{&CrossChecks::loop_ns, 5 * microsecond,
                   "in a plain loop, an operation went from {} to {}; look for work on the host, "
                   "on another stream, outside a capture, or in only some of the calls"},
    CrossCheckRule{&CrossChecks::alone_ns, 20 * microsecond,
                   "an operation that is waited for went from {} to {}; look for overlap with the "
                   "next one, or for memory that a pool gives back"},
    CrossCheckRule{&CrossChecks::fresh_ns, 20 * microsecond,
                   "an operation on new data went from {} to {}; look for a result that is "
                   "remembered"},
    CrossCheckRule{&CrossChecks::busy_ns, 20 * microsecond,
                   "the GPU's busy time with all kernels and copies went from {} to {}"},
    CrossCheckRule{&CrossChecks::span_ns, 100 * microsecond,
                   "the elapsed time went from {} to {}; look for an idle GPU, or for kernels "
                   "that no longer overlap"}};

}  // namespace

std::string failed_cross_check(const Timing& old, const CrossChecks& now, double accepted_pct) {
  const auto was = old.cross_checks.value_or(CrossChecks{});
  for (const auto& [reading, added_ns, message] : cross_check_rules) {
    // The kernels of a command may overlap, so their sum is no lower bound.
    const double was_ns = was.span_ns > 0 ? was.*reading : std::max(was.*reading, old.time_ns);
    if (was.*reading > 0 && has_grown(was_ns, now.*reading, accepted_pct, added_ns))
      return "the timed work is no slower, but " + fmt::format(fmt::runtime(message),
                                                               format_time(was.*reading),
                                                               format_time(now.*reading));
  }
  return {};
}

std::string new_one_time_work(const Timing& old, const Timing& now) {
  if (!old.cross_checks || !now.cross_checks || old.cross_checks->first_ns == 0) return {};
  const double was_ns = old.cross_checks->first_ns;
  const double is_ns = now.cross_checks->first_ns;
  if (!has_grown(std::max(was_ns, now.time_ns), is_ns, 0)) return {};
  return fmt::format(
      "the GPU's time in the first operation went from {} to {}; if later ones reuse a result that "
      "depends on the input, their time lacks that work",
      format_time(was_ns), format_time(is_ns));
}

std::string unseen_build_change(const CaseResult& old, const CaseResult& now) {
  for (const auto& product : now.products) {
    if (lacks_the_change(product, old)) return product.behind + old_code_remedy;
  }
  if (!old.code || !now.code) return {};
  if (now.code->optimisation == no_optimisation && old.code->optimisation.starts_with("-O"))
    return fmt::format(
        "the project compiled this code with {} and now has no -O flag, which gpubench's own -O3 "
        "hides; check its build type",
        old.code->optimisation);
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
  // This is CPU time, which no delay adds to.
  if (is.left_behind_ns > least_mean_growth * accepted * (was.time_ns + was.left_behind_ns)) {
    return fmt::format(
        "each operation leaves {} of work to another thread, which is not timed; wait for that "
        "thread in the call",
        format_time(is.left_behind_ns));
  }
  auto cross_check = failed_cross_check(was, is.cross_checks.value_or(CrossChecks{}), accepted_pct);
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
      has_grown(std::max(was.first_ns, was.time_ns), is.first_ns, accepted_pct)) {
    return fmt::format(
        "the first operation went from {} to {}, and later ones did not; if they skip work that it "
        "does, reset their state in the operation",
        format_time(was.first_ns), format_time(is.first_ns));
  }
  const bool hides_the_host = is.setup.method != Method::stream && is.setup.method != Method::host;
  if (hides_the_host && launch_ns(old) > 0 &&
      has_grown(std::max(launch_ns(old), is.time_ns), launch_ns(now), accepted_pct)) {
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
