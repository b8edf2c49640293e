#pragma once

#include "core/results.hpp"

namespace gpubench::judge {

/// A case in one run.
struct Point {
  std::string file;
  std::string commit;
  std::string date;
  double time_ns = 0;
  double error = 0;  ///< Of that time, as a fraction, from its rounds.
  double fitted_ns = 0;

  /// Its commit, or else its file's name.
  std::string label() const;
};

/// One case on one device, over many runs.
struct Trend {
  struct Step {
    std::size_t at;  ///< The first point at the new level.
    double change_pct;
  };
  std::string id;
  std::string device;
  std::vector<Point> points;
  std::vector<Step> steps;
  double creep_pct = 0;  ///< The change that no step accounts for; 0 if it is too small to tell of.
  std::string note;

  bool is_flat() const { return steps.empty() && creep_pct == 0; }
  double total_pct() const {
    return 100 * (points.back().fitted_ns / points.front().fitted_ns - 1);
  }
};

/// Gathers runs, of which it keeps only the times.
class History {
 public:
  void add(const std::string& file, const Results& run);
  /// In the order of the dates, or else of adding; those that slowed most come first.
  std::vector<Trend> trends(const Selection& selection, double least_pct) const;

 private:
  struct Entry {
    Point point;
    std::size_t settings;
    std::size_t order;
  };
  using Key = std::pair<std::string, std::string>;

  std::map<Key, std::vector<Entry>> entries_;
  std::map<Key, std::string> renamed_;
  std::vector<Timing> settings_;  ///< Each way of timing that was met.
  std::size_t added_ = 0;
};

}  // namespace gpubench::judge
