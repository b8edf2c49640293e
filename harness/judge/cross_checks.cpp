#include "judge/cross_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "util/quantities.hpp"

namespace gpubench::judge {
namespace {

constexpr double least_gpu_added_ns = 2 * microsecond;

struct CrossCheckRule {
  double CrossChecks::* reading;
  double least_added_ns;
  const char* message;  ///< It gets the old reading and the new one.
};

constexpr std::array host_clock_rules{
    CrossCheckRule{&CrossChecks::loop_ns, 5 * microsecond,
                   "in a plain loop, an operation went from {} to {}; look for work on the host, "
                   "on another stream, outside a capture, or in only some of the calls"},
    CrossCheckRule{
        &CrossChecks::call_ns, 5 * microsecond,
        "the host's time in a call went from {} to {}; look for new work or a wait there"},
    CrossCheckRule{&CrossChecks::alone_ns, 20 * microsecond,
                   "an operation that is waited for went from {} to {}; look for overlap with the "
                   "next one, or for memory that a pool gives back"},
    CrossCheckRule{&CrossChecks::fresh_ns, 20 * microsecond,
                   "an operation on new inputs went from {} to {}; look for a result that is "
                   "remembered, and update the baseline if that is for constants such as weights"}};

constexpr std::array trace_rules{
    CrossCheckRule{&CrossChecks::busy_ns, least_gpu_added_ns,
                   "the GPU's busy time with all kernels and copies went from {} to {}"},
    CrossCheckRule{&CrossChecks::mean_busy_ns, least_gpu_added_ns,
                   "the GPU's mean time in many calls went from {} to {}; look for work in only "
                   "some of them"},
    CrossCheckRule{&CrossChecks::fresh_busy_ns, 2 * least_gpu_added_ns,
                   "the GPU's time on new inputs went from {} to {}; look for a result that is "
                   "remembered, or for data that is changed in place"},
    CrossCheckRule{&CrossChecks::unplanned_ns, 2 * least_gpu_added_ns,
                   "the GPU's time on a new batch went from {} to {}; look for a plan that is kept "
                   "beside the inputs, and update the baseline if it serves all batches"},
    CrossCheckRule{&CrossChecks::legacy_ns, 2 * least_gpu_added_ns,
                   "with a legacy default stream it would go from {} to {}; look for a launch, a "
                   "copy or a memset that names no stream"},
    CrossCheckRule{&CrossChecks::instances_ns, least_gpu_added_ns,
                   "all instances of the range together went from {} to {}; look for a step that "
                   "is now split into several"},
    CrossCheckRule{&CrossChecks::span_ns, 10 * microsecond,
                   "the elapsed time went from {} to {}; look for an idle GPU, or for kernels "
                   "that no longer overlap"},
    CrossCheckRule{&CrossChecks::stretch_ns, 1 * millisecond,
                   "with its longest gaps the work went from {} to {}; look for a stage that has "
                   "moved to the host"},
    CrossCheckRule{&CrossChecks::program_ns, 1 * second,
                   "the whole program went from {} to {}; look for work that has moved to the "
                   "host"}};

std::string first_grown(std::span<const CrossCheckRule> rules, const Timing& old,
                        const CrossChecks& now, double accepted_pct) {
  const auto was = old.cross_checks.value_or(CrossChecks{});
  for (const auto& [reading, added_ns, message] : rules) {
    // The kernels of a command may overlap, so their sum is no lower bound.
    const double was_ns = was.span_ns > 0 ? was.*reading : std::max(was.*reading, old.time_ns);
    if (was.*reading > 0 && has_grown(was_ns, now.*reading, accepted_pct, added_ns))
      return fmt::format(fmt::runtime(message), format_time(was.*reading),
                         format_time(now.*reading));
  }
  return {};
}

/// An operation may gain a kernel or a copy that a command's filter does not take in. Work that was
/// only renamed or reordered adds nothing to the total.
std::string new_neighbours(const Timing& old, const Timing& now, double accepted_pct) {
  if (!old.cross_checks || !old.cross_checks->beside || !now.cross_checks ||
      !now.cross_checks->beside)
    return {};
  const auto& was = *old.cross_checks->beside;
  const auto& is = *now.cross_checks->beside;
  double added_ns = 0;
  Ingredient longest;
  for (auto each : is.ingredients) {
    const auto before = was.find(each.kind, each.name);
    each.time_ns -= before.time_ns;
    if (each.count <= before.count || each.time_ns <= 0) continue;
    added_ns += each.time_ns;
    if (each.time_ns > longest.time_ns) longest = each;
  }
  added_ns = std::min(added_ns, is.busy_ns - was.busy_ns);
  if (!has_grown(old.time_ns, now.time_ns + added_ns, accepted_pct, least_gpu_added_ns)) return {};
  return fmt::format(
      "new work right beside it takes {}, most of that in {}; if it is part of the operation, "
      "widen 'kernels' or the range",
      format_time(added_ns), longest.name.empty() ? "a " + name_of(longest.kind) : longest.name);
}

}  // namespace

bool has_grown(double was_ns, double is_ns, double accepted_pct, double added_ns) {
  constexpr double least_growth = 3;
  return is_ns > least_growth * (1 + accepted_pct / 100) * was_ns && is_ns > was_ns + added_ns;
}

std::string failed_cross_check(const Timing& old, const Timing& now, double accepted_pct) {
  const auto checks = now.cross_checks.value_or(CrossChecks{});
  for (const auto& failed : {first_grown(host_clock_rules, old, checks, accepted_pct),
                             first_grown(trace_rules, old, checks, accepted_pct),
                             new_neighbours(old, now, accepted_pct)}) {
    if (!failed.empty()) return "the timed work is no slower, but " + failed;
  }
  return {};
}

bool host_clock_disagrees(const Timing& old, const CrossChecks& now) {
  return !first_grown(host_clock_rules, old, now, 0).empty();
}

std::string new_one_time_work(const Timing& old, const Timing& now) {
  if (!old.cross_checks || !now.cross_checks || old.cross_checks->first_ns == 0) return {};
  const double was_ns = old.cross_checks->first_ns;
  const double is_ns = now.cross_checks->first_ns;
  if (!has_grown(std::max(was_ns, now.time_ns), is_ns, 0, 50 * microsecond)) return {};
  return fmt::format(
      "the GPU's time in the first operation went from {} to {}; if later ones reuse a result that "
      "depends on the input, their time lacks that work",
      format_time(was_ns), format_time(is_ns));
}

}  // namespace gpubench::judge
