#pragma once

#include "pairing/origins.hpp"
#include "workload/build.hpp"

namespace gpubench::pairing {

using Paths = std::set<fs::path>;

/// Holds the other side of a pair to its own code, and throws an `InputError` where it is not.
class PairGuard {
 public:
  /// As `build_cases`, with today's side first.
  std::vector<Built> build(const std::vector<Case*>& cases, const DeviceInfo& device,
                           bool device_is_absent, const Announce& announce);

  const Strings& changed_files(const Case& old);
  Strings removed_files(const Case& old);
  /// What the other side's commands and benchmark programs must not open.
  Strings files_for_programs(const Case& old);
  /// What the other side's Python code must not open, nor a program that it starts.
  Strings files_for_python(const Case& old);
  /// The baseline revision's own versions of the changed files, and their copies.
  Strings old_versions(const Case& old);
  const Strings& unbuilt_files(const Case& old);
  /// Of the files that today's side has loaded, refuses any that the other side would go without.
  void require_built(const Case& old, const std::set<std::string>& loaded_today);
  void after_loading(const Case& old, const Strings& libraries);

 private:
  using WriteTime = std::optional<fs::file_time_type>;

  /// Notes which files outside the other tree exist, to tell later what today's `build` wrote.
  void before_todays_builds(const Case& old);
  void after_todays_build(const Case& bench, const Built& built);
  void before_build(const Case& old);
  /// The other side's `build` commands must read nothing of today's, however their scripts come by
  /// the path.
  void watch_builds(const Case& old, const std::function<void(const BuildListener&)>& run_builds);
  void after_build(const Case& old, const Built& built);
  /// A file that today's side was built from and that has changed since; empty if there is none.
  fs::path overwritten() const;
  /// A compiler that a case starts may keep its output in one place for both sides.
  void refuse_shared_compilation(const Case& old, const Strings& libraries);
  Origins& origins_of(const Case& old);
  /// Cases share builds, so a list of inputs is given only the first time.
  Paths used_by(const Case& bench, const Built& built);
  void require_shareable(const Case& old, const char* verb, const fs::path& path);
  /// What the other side has built must be its own, and built as today's was.
  void require_own(const Case& old, const fs::path& file);
  void compare_settings(const Case& old, const fs::path& folder);

  fs::file_time_type start_ = fs::file_time_type::clock::now();
  fs::file_time_type built_at_ = start_;
  std::map<fs::path, Origins> origins_;
  std::map<fs::path, WriteTime> written_at_;
  std::map<fs::path, WriteTime> used_today_;
  Paths named_today_;
  Paths named_in_builds_;  ///< By the other side's commands.
  Paths compared_folders_;
  /// Of the other side's changed modules, which it has imported from elsewhere.
  Paths old_copies_;
  Paths package_folders_;  ///< Of the other side's interpreters, once they have run.
  std::map<std::string, Strings> commands_today_;
  std::set<std::pair<std::string, Strings>> guarded_builds_;
  std::set<std::pair<fs::path, compile::Inputs>> seen_inputs_;
  std::set<std::pair<fs::path, fs::path>> seen_programs_;
};

}  // namespace gpubench::pairing
