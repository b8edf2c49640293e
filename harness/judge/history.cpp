#include "judge/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/time_verdict.hpp"
#include "stats/segments.hpp"

namespace gpubench::judge {
namespace {

/// The fit costs the square of this.
constexpr std::size_t most_points = 2000;

void doubt(Trend& trend, const std::string& why) {
  trend.unclear = true;
  trend.notes.push_back(why);
}

void find_changes(Trend& trend, double least_pct, std::size_t series) {
  stats::Values logs;
  stats::Values errors;
  for (const auto& point : trend.points) {
    logs.push_back(std::log(point.time_ns));
    errors.push_back(point.error);
  }
  const auto fit = stats::fit_segments(logs, std::max(stats::median(errors), 1e-4), series);
  for (std::size_t i = 0; i < logs.size(); ++i) trend.points[i].fitted_ns = std::exp(fit.fitted[i]);
  const double last = logs.back() - fit.fitted.back();
  if (logs.size() < 4) {
    doubt(trend, "it takes four runs to tell a change from noise");
  } else if (std::abs(last) > std::max(least_pct / 100, 5 * fit.noise)) {
    doubt(trend, fmt::format("the last run is {:+.3g}% off, which the next may confirm",
                             100 * std::expm1(last)));
  }
  double rest = fit.fitted.back() - fit.fitted.front();
  for (const auto at : fit.breaks) {
    const double jump = fit.fitted[at] - fit.fitted[at - 1];
    if (std::abs(100 * std::expm1(jump)) < least_pct) continue;
    trend.steps.push_back({at, round_digits(100 * std::expm1(jump), 4)});
    rest -= jump;
  }
  if (std::abs(100 * std::expm1(rest)) >= least_pct)
    trend.creep_pct = round_digits(100 * std::expm1(rest), 4);
}

}  // namespace

std::string Point::label() const { return commit.empty() ? file : short_commit(commit); }

void History::add(const std::string& file, const Results& run) {
  if (run.selection && run.selection->shard && !shard_files_.insert(resolved(file)).second) return;
  ++added_;
  for (const auto& result : run.cases) {
    const auto provenance = run.provenance_of(result);
    if (is_failure(result.status))
      failures_[{run.device.key, result.id}].push_back(
          {{file, provenance.commit, provenance.date}, 0, added_});
    if (!result.timing || result.timing->time_ns <= 0 || !result.timing->disturbance.empty())
      continue;
    const auto& timing = *result.timing;
    const auto known = std::ranges::find_if(settings_,
                                            [&](const Timing& other) {
                                              return why_incomparable(other, timing).empty();
                                            }) -
                       settings_.begin();
    if (known == std::ssize(settings_)) settings_.push_back(timing);
    const double error = stats::spread_pct(timing.rounds_ns) / 100 /
                         std::sqrt(static_cast<double>(timing.rounds_ns.size()));
    entries_[{run.device.key, result.id}].push_back(
        {{file, provenance.commit, provenance.date, timing.time_ns,
          std::isfinite(error) ? error : 0},
         static_cast<std::size_t>(known),
         added_});
    if (!result.was.empty() && result.was != result.id)
      renamed_[{run.device.key, result.was}] = result.id;
  }
}

std::vector<Trend> History::trends(const Selection& selection, double least_pct) const {
  std::map<Key, std::vector<Entry>> series;
  for (const auto& [first_key, entries] : entries_) {
    auto key = first_key;
    for (std::size_t hops = 0; hops < renamed_.size() && renamed_.contains(key); ++hops)
      key.second = renamed_.at(key);
    if (selection.selects(key.second)) append(series[key], entries);
  }
  std::vector<Trend> trends;
  for (auto& [key, entries] : series) {
    const bool dated =
        std::ranges::none_of(entries, [](const Entry& entry) { return entry.point.date.empty(); });
    const auto age = [&](const Entry& entry) {
      return std::pair(dated ? std::string_view(entry.point.date) : "", entry.order);
    };
    std::ranges::sort(entries, {}, age);
    auto& trend = trends.emplace_back(Trend{key.second, key.first});
    const auto latest = entries.back().settings;
    for (const auto& entry : entries) {
      if (entry.settings == latest) {
        trend.points.push_back(entry.point);
      } else {
        add_unique(trend.notes, "runs that were timed in another way are left out: " +
                                    why_incomparable(settings_[entry.settings], settings_[latest]));
      }
    }
    if (trend.points.size() > most_points)
      trend.points.erase(trend.points.begin(), trend.points.end() - most_points);
    find_changes(trend, least_pct, series.size());
    const auto failed = failures_.find(key);
    if (failed == failures_.end()) continue;
    const auto since = std::ranges::count_if(
        failed->second, [&](const Entry& entry) { return age(entry) > age(entries.back()); });
    if (since > 0)
      doubt(trend, fmt::format("it has failed in {} since {}", count_of(since, "run"),
                               entries.back().point.label()));
  }
  std::ranges::stable_sort(trends, {}, [](const Trend& trend) {
    return std::pair(trend.is_flat(), trend.is_flat() ? 0 : -trend.total_pct());
  });
  return trends;
}

}  // namespace gpubench::judge
