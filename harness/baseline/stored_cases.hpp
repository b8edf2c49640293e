#pragma once

#include <set>

#include "model/results.hpp"
#include "spec/load.hpp"

// Which stored cases some specs answer for. A run reports those that it lacks as missing, and
// `baseline prune` drops them.

namespace gpubench::baseline {

/// A baseline file, and what the locations in it are relative to.
struct StoredFile {
  fs::path path;
  fs::path root;
  bool of_a_suite = false;  ///< It is that of a suite which is being run.

  std::string device_key() const { return path.parent_path().filename(); }
};

class StoredCases {
 public:
  /// `only_baselines` is the folder that `--baselines` names, or empty. An empty key stands for all
  /// devices.
  StoredCases(const spec::Specs& specs, const fs::path& only_baselines,
              const std::string& device_key);

  /// The files of the suites and, if a folder is run, all others that may hold cases of a spec that
  /// lay under it.
  std::vector<StoredFile> files() const;

  /// The ids under which the specs need a stored case: its own, and those of renamed cases that the
  /// device's baseline does not have yet.
  Strings heirs_of(const std::string& id, const std::string& device_key) const;
  bool claims(const std::string& id, const std::string& device_key) const {
    return !heirs_of(id, device_key).empty();
  }
  /// The present ids that claim it: its own, or that of an `undiscovered` case which it may be a
  /// part of.
  Strings ids_over(const std::string& id) const;

  /// Whether the specs should have a stored case: it lay under a folder that is run, or it is of
  /// one of the suites and of no other spec that still exists. Ask in the order of `files`, as the
  /// suites' own files tell where their folders used to be.
  bool answers_for(const CaseResult& stored, const StoredFile& file) const;

 private:
  /// Whether a spec that is gone had moved into a folder that is run, with no update since.
  bool passed_through(const fs::path& spec, const fs::path& tree) const;

  const spec::Specs& specs_;
  fs::path only_baselines_;
  std::string device_key_;
  std::set<std::string> ids_;
  Strings undiscovered_;
  /// The device's key, the id and the former id of each rename that is stored.
  std::set<std::tuple<std::string, std::string, std::string>> stored_renames_;
  std::set<fs::path> spec_files_;
  /// Those that are run, and those that are gone and held specs which are in them now.
  mutable std::set<fs::path> folders_;
  mutable std::map<fs::path, std::vector<fs::path>> removed_;  ///< By work tree.
  mutable std::map<std::tuple<fs::path, std::string, std::string>, bool> answers_;
};

/// Where a baseline says that a suite's cases are.
Location stored_location(const Suite& suite);

}  // namespace gpubench::baseline
