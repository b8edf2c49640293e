#include <algorithm>

#include "report/history.hpp"
#include "report/html/page.hpp"

namespace gpubench::report {
namespace html {
namespace {

constexpr std::size_t most_trends = 300;

std::string trend_chart(const judge::Trend& trend) {
  const auto& points = trend.points;
  const auto [least, most] = std::ranges::minmax(points, {}, &judge::Point::time_ns);
  const double margin = std::max((most.time_ns - least.time_ns) / 8, most.time_ns / 100);
  const Scale x{-0.5, static_cast<double>(points.size()) - 0.5, 64, 490};
  const Scale y{least.time_ns - margin, most.time_ns + margin, 156, 8};
  Svg svg(500, 178, "the time in each run");
  svg.y_axis(x, y, tick_time);
  for (const auto& step : trend.steps) {
    const double at = x(static_cast<double>(step.at) - 0.5);
    svg.line(at, y.from, at, y.to,
             step.change_pct > 0 ? "stroke dashed bad" : "stroke dashed good");
  }
  std::vector<std::pair<double, double>> fitted;
  for (const auto& point : points) {
    const double at = x(static_cast<double>(fitted.size()));
    fitted.emplace_back(at, y(point.fitted_ns));
    svg.dot(at, y(point.time_ns), points.size() > 60 ? 1.5 : 3, "mark plain",
            fmt::format("{} {}: {}", point.label(), point.date, format_time(point.time_ns)));
  }
  svg.path(fitted, "stroke accent");
  svg.text(x.from, 172, points.front().label());
  svg.text(x.to, 172, points.back().label(), "end");
  return svg.render();
}

}  // namespace
}  // namespace html

std::string history_html(const std::vector<judge::Trend>& trends) {
  using namespace html;
  std::string cards;
  for (std::size_t i = 0; i < std::min(trends.size(), most_trends); ++i) {
    const auto& trend = trends[i];
    std::string lines;
    for (const auto& line : trend_findings(trend)) lines += text_in("p", "", line);
    cards += around(
        "section",
        std::string("card edge ") + (trend.is_flat()         ? "plain"
                                     : trend.is_level()      ? "warn"
                                     : trend.total_pct() > 0 ? "bad"
                                                             : "good"),
        around("h3", "", text_in("span", "id", trend.id)) +
            text_in("p", "soft", trend.device + " · " + count_of(trend.points.size(), "run")) +
            trend_chart(trend) + lines);
  }
  return page("gpubench: history",
              around("header", "card edge accent",
                     text_in("p", "soft", "gpubench") +
                         text_in("h1", "toned", "History: " + trend_tally(trends))) +
                  around("div", "charts", cards));
}

}  // namespace gpubench::report
