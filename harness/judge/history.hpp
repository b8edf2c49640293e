#pragma once

#include <set>

#include "model/results.hpp"
#include "util/files.hpp"

namespace gpubench::judge {

/// A case in one run.
struct Point {
  std::string file;
  std::string commit;
  std::string date;
  double time_ns = 0;
  double error = 0;  ///< Of that time, as a fraction, from its rounds.
  double fitted_ns = 0;

  /// Its commit, or else its file.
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
  bool unclear = false;  ///< It has too few runs, or the last is far off or failed.
  double creep_pct = 0;  ///< The change that no step accounts for; 0 if it is too small to tell of.
  Strings notes;

  bool is_level() const { return steps.empty() && creep_pct == 0; }
  bool is_flat() const { return is_level() && !unclear; }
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
  std::set<fs::path> shard_files_;
  struct Entry {
    Point point;
    std::size_t settings;
    std::size_t order;
  };
  using Key = std::pair<std::string, std::string>;

  std::map<Key, std::vector<Entry>> entries_;
  std::map<Key, std::string> renamed_;
  std::map<Key, std::vector<Entry>> failures_;
  std::vector<Timing> settings_;  ///< Each way of timing that was met.
  std::size_t added_ = 0;
};

}  // namespace gpubench::judge
