#pragma once

#include <map>
#include <set>

#include "workload/build_rules.hpp"

namespace gpubench {

/// Knows the programs and libraries that a CMake build has left behind: it no longer makes them, or
/// it has run since their sources changed and has passed them over.
class Leftovers {
 public:
  /// Throws an `InputError` if a file that a case uses is one of them. One that is only a
  /// candidate to be run, as those of a pattern are, may be out of date.
  void refuse(const std::string& id, const fs::path& file, bool is_run = true);

  /// By name, whether the builds that made some of a case's files compile each source among them.
  /// It is empty if none is from a CMake build that `refuse` has met.
  std::map<std::string, bool> compiled_sources(const std::vector<fs::path>& files);

 private:
  struct Build {
    explicit Build(const fs::path& place);

    bool compiles(const fs::path& source);
    bool has_dropped(const fs::path& file);
    /// Whether the build has since linked other code under that name, in another folder.
    bool has_relinked(const fs::path& file, fs::file_time_type written);
    /// A source that changed between the making of a file and a later build; empty if none did.
    fs::path passed_over(const fs::path& file);

    fs::path folder;
    BuildRules rules;
    /// By target, when its newest object was compiled; the latest time of all for one that is gone.
    std::map<std::string, fs::file_time_type> compiled;
    fs::file_time_type last_compiled = fs::file_time_type::min();
    std::set<fs::path> libraries;  ///< The shared ones that have been looked at.
  };

  std::map<fs::path, Build> builds_;
  std::set<std::pair<fs::path, bool>> seen_;
};

}  // namespace gpubench
