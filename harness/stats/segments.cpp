#include "stats/segments.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

// Optimal partitioning: the pieces minimise the squared error plus a price for each parameter.

namespace gpubench::stats {
namespace {

/// From the differences of neighbours, which a step or a slope barely touches.
double noise_of(const Values& values) {
  Values steps;
  for (std::size_t i = 1; i < values.size(); ++i)
    steps.push_back(std::abs(values[i] - values[i - 1]));
  const double typical = median(steps);
  double squares = 0;
  double kept = 0;
  for (const double step : steps) {
    if (step > 5 * typical) continue;
    squares += step * step;
    ++kept;
  }
  return std::sqrt(squares / kept / 2);
}

/// Least squares over any stretch, from running sums.
class Stretches {
 public:
  struct Line {
    double mean;
    double slope;
    double flat_error;
    double sloped_error;
  };

  explicit Stretches(const Values& values) : sums_(1) {
    for (const double y : values) {
      const auto& last = sums_.back();
      sums_.push_back(
          {last.y + y, last.yy + y * y, last.xy + static_cast<double>(sums_.size() - 1) * y});
    }
  }

  Line fit(std::size_t from, std::size_t to) const {
    const auto n = static_cast<double>(to - from);
    const double y = sums_[to].y - sums_[from].y;
    const double xy = sums_[to].xy - sums_[from].xy - y * static_cast<double>(from + to - 1) / 2;
    const double slope = n > 1 ? xy / (n * (n * n - 1) / 12) : 0;
    const double error = sums_[to].yy - sums_[from].yy - y * y / n;
    return {y / n, slope, error, error - slope * xy};
  }

 private:
  struct Sums {
    double y = 0;
    double yy = 0;
    double xy = 0;
  };
  std::vector<Sums> sums_;
};

}  // namespace

Fit fit_segments(Values values, double least_noise, std::size_t series) {
  const std::size_t count = values.size();
  if (count < 4) return {Values(count, median(values))};
  const double noise = std::max(noise_of(values), least_noise);
  const double origin = values[0];
  const auto raw = values;
  for (std::size_t i = 0; i < count; ++i) {
    // One wild run is no change. At either end it cannot be told from one until the next has run.
    const auto first = std::clamp<std::size_t>(i, 1, count - 2) - 1;
    const double usual = median({raw[first], raw[first + 1], raw[first + 2]});
    values[i] = (std::abs(raw[i] - usual) > 4 * noise ? usual : raw[i]) - origin;
  }
  // In a short series the noise is known only roughly.
  const auto n = static_cast<double>(count);
  const double price =
      noise * noise * (2 * std::log(n * static_cast<double>(series)) + 14) * (1 + 12 / n);

  constexpr std::size_t shortest_slope = 6;
  const Stretches stretches(values);
  const auto is_sloped = [&](const Stretches::Line& line, std::size_t length) {
    return length >= shortest_slope && line.sloped_error + price < line.flat_error;
  };
  Values cost(count + 1, HUGE_VAL);
  std::vector<std::size_t> start(count + 1);
  cost[0] = 0;
  for (std::size_t to = 2; to <= count; ++to) {
    for (std::size_t from = 0; from + 2 <= to; ++from) {
      const auto line = stretches.fit(from, to);
      const double total =
          cost[from] + price +
          (is_sloped(line, to - from) ? line.sloped_error + price : line.flat_error);
      if (total < cost[to]) std::tie(cost[to], start[to]) = std::pair(total, from);
    }
  }
  Fit fit{Values(count), noise};
  for (std::size_t to = count; to > 0; to = start[to]) {
    const auto from = start[to];
    const auto line = stretches.fit(from, to);
    for (auto i = from; i < to; ++i)
      fit.fitted[i] =
          origin + line.mean +
          (is_sloped(line, to - from)
               ? line.slope * (static_cast<double>(i) - static_cast<double>(from + to - 1) / 2)
               : 0);
    if (from > 0) fit.breaks.insert(fit.breaks.begin(), from);
  }
  return fit;
}

}  // namespace gpubench::stats
