#include "judge/less_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "judge/cross_checks.hpp"
#include "util/quantities.hpp"

namespace gpubench::judge {
namespace {

/// Amounts that are closer than this count as equal.
constexpr double least_difference = 1.25;
/// Time does not fall quite in proportion to the work.
constexpr double least_factor = 1.5;

/// One array alone may be a workspace or a table.
bool most_sizes_differ(const WorkDone& was, const WorkDone& is) {
  std::multiset<double> changed(was.sizes.begin(), was.sizes.end());
  for (const double size : is.sizes) changed.extract(size);
  return was.sizes.size() == is.sizes.size() && 2 * changed.size() > was.sizes.size();
}

std::string less_data(const Timing& old, const Timing& now, double accepted_pct) {
  if (!old.work_done || !now.work_done) return {};
  const auto& was = *old.work_done;
  const auto& is = *now.work_done;
  const auto is_slower_for_each = [&](double old_amount, double amount) {
    return old_amount > least_difference * amount &&
           now.time_ns * old_amount >
               least_factor * (1 + accepted_pct / 100) * old.time_ns * amount;
  };
  if (most_sizes_differ(was, is) && is_slower_for_each(was.elements(), is.elements()))
    return fmt::format(
        "its data went from {} to {} elements, and each takes longer; go back to the old size, or "
        "update the baseline",
        format_number(was.elements()), format_number(is.elements()));
  for (const auto& output : is.outputs) {
    const auto before = std::ranges::find(was.outputs, output.name, &OutputSummary::name);
    if (before == was.outputs.end() || is.elements() > was.elements()) continue;
    if (is_slower_for_each(before->written, output.written))
      return fmt::format(
          "it wrote {:.3g}% of '{}', and now writes {:.3g}%; check that the spec's grid and "
          "arguments still fit the code",
          100 * before->written, output.name, 100 * output.written);
    const auto [least, most] = std::minmax(before->magnitude, output.magnitude);
    if (!is.is_verified && is.elements() == was.elements() && most > least_difference * least &&
        old.time_ns > least_factor * now.time_ns)
      return fmt::format(
          "the values in '{}' went from about {:g} to about {:g}; check that it does not return "
          "early or lack some set-up, and add 'verify' or update the baseline",
          output.name, before->magnitude, output.magnitude);
  }
  return {};
}

/// Code that has come to outrun the memory cannot be touching all of its data.
std::string outruns_memory(const Timing& old, const Timing& now, const DeviceInfo& device) {
  if (!old.work_done || !now.work_done || device.peak_gib_s == 0) return {};
  const auto is_too_fast = [&](const Timing& timing) {
    const double bytes = timing.work_done.value().bytes;
    return bytes > static_cast<double>(device.l2_bytes) &&
           bytes / (1 << 30) * second / timing.time_ns > least_factor * device.peak_gib_s;
  };
  if (!is_too_fast(now) || is_too_fast(old) || old.time_ns < least_factor * now.time_ns) return {};
  return fmt::format(
      "the GPU's memory cannot move its {} in {}; check that the grid still covers the data, and "
      "update the baseline if it needs only a part",
      format_bytes(now.work_done->bytes), format_time(now.time_ns));
}

/// A command decides itself how often it launches, as in a loop that runs for a fixed time.
std::string fewer_launches(const CaseResult& old, const CaseResult& now, double accepted_pct) {
  const auto& was = old.timing.value();
  const auto& is = now.timing.value();
  if (is.launches == 0 || is.launches >= was.launches) return {};
  if (was.cross_checks && is.cross_checks && was.cross_checks->unskipped_ns > 0 &&
      has_grown(was.cross_checks->unskipped_ns, is.cross_checks->unskipped_ns, accepted_pct, 0))
    return fmt::format(
        "with the skipped launches the GPU's time went from {} to {}; check that 'launch_skip' "
        "still leaves out only the warm-up",
        format_time(was.cross_checks->unskipped_ns), format_time(is.cross_checks->unskipped_ns));
  if (!old.code || !old.code->makeup || !now.code || !now.code->makeup) return {};
  // Launches that were batched into a larger shape take less time in all.
  if (old.code->launch != now.code->launch && is.time_ns < 0.95 * was.time_ns) return {};
  for (const auto& kernel : now.code->makeup->ingredients) {
    const auto before = old.code->makeup->find(kernel.kind, kernel.name);
    if (before.count > 0 && !kernel.name.empty() && 2 * kernel.time_ns > is.time_ns &&
        has_grown(before.time_ns / before.count, kernel.time_ns / kernel.count, accepted_pct, 0))
      return fmt::format(
          "{} is launched less often, and one launch went from {} to {}; give the program a fixed "
          "number of iterations, or gate a 'range'",
          kernel.name, format_time(before.time_ns / before.count),
          format_time(kernel.time_ns / kernel.count));
  }
  return {};
}

/// In a loop that runs for a fixed time, a slower operation only has fewer turns. A program with a
/// fixed number of steps looks just so once it has lost its waits, but its rounds are all alike.
std::string fewer_iterations(const Timing& old, const Timing& now, double accepted_pct) {
  constexpr double least_iterations = 6;
  const auto was = old.cross_checks.value_or(CrossChecks{});
  const auto is = now.cross_checks.value_or(CrossChecks{});
  if (!(old.launches_vary || now.launches_vary) || was.bursts < least_iterations ||
      is.bursts == 0 || is.span_ns < 0.8 * was.span_ns ||
      !has_grown(is.bursts, was.bursts, accepted_pct, 0))
    return {};
  return fmt::format(
      "it runs as long, and its loop went from {} iterations to {}; give the program a fixed "
      "number of iterations, or gate a 'range'",
      format_number(was.bursts), format_number(is.bursts));
}

}  // namespace

std::string less_work(const CaseResult& old, const CaseResult& now, const DeviceInfo& device,
                      double accepted_pct) {
  auto sign = less_data(old.timing.value(), now.timing.value(), accepted_pct);
  // A launcher's grid cannot be out of date, so its code has found an early exit.
  if (sign.empty() && !(now.code && now.code->sets_own_grid))
    sign = outruns_memory(old.timing.value(), now.timing.value(), device);
  if (sign.empty()) sign = fewer_launches(old, now, accepted_pct);
  if (sign.empty()) sign = fewer_iterations(old.timing.value(), now.timing.value(), accepted_pct);
  return sign.empty() ? sign : "the case is no slower, but " + sign;
}

}  // namespace gpubench::judge
