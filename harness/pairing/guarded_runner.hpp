#pragma once

#include "measure/measurement.hpp"
#include "measure/workers.hpp"
#include "pairing/pair_guard.hpp"
#include "pairing/used_products.hpp"
#include "workload/leftovers.hpp"

namespace gpubench::pairing {

/// Builds and runs cases of which some may be another tree's. It throws an `InputError` if one of
/// those would compile, link, load or overwrite anything that was made from today's sources; where
/// that can be told beforehand, its `build` command is not run.
class GuardedRunner final : public measure::Runner {
 public:
  /// With `one_tree`, only a param tells the sides apart, and it must.
  GuardedRunner(measure::Workers& workers, measure::Progress& progress, bool one_tree = false);

  measure::Resources resources();
  /// As `build_cases`, for any device.
  std::vector<Built> build(const std::vector<Case*>& cases, const DeviceInfo& device,
                           bool device_is_absent);
  std::vector<TaskResult> run(const Job& job) override;
  Strings finish() override { return workers_.finish(); }

 private:
  /// Of the CMake build folder that a path of today's lies in, if there is one.
  void check_defaults_of(const fs::path& path);
  Job with_watches(Job job);
  /// Another run in this checkout may have opened a watched file, so a program is run again, and
  /// only what it keeps opening stays in `files_used`. `first` is the first task of its group.
  void confirm_opened(const Job& job, const Task& first, Strings& files_used);
  void after_todays(const Task& task, const Strings& files_used);
  void look_for_unbuilt_files(const Job& job, const std::vector<TaskResult>& results);
  void look_for_removed_files(const Job& job, const std::vector<TaskResult>& results);

  measure::Workers& workers_;
  measure::Progress& progress_;
  PairGuard guard_;
  UsedProducts products_;
  bool one_tree_;
  std::set<fs::path> checked_paths_;
  std::set<std::string> loaded_today_;  ///< Since the other side was last timed.
  Leftovers leftovers_;  ///< For the files that only running a case shows, as behind a script.
  std::map<std::pair<std::string, bool>, const Case*> old_cases_;  ///< By id and `old_side`.
};

}  // namespace gpubench::pairing
