#pragma once

#include <map>
#include <set>

#include "judge/time_verdict.hpp"
#include "model/case.hpp"

namespace gpubench::judge {

/// Whether a baseline's entry was stored before the bench that has its id now took that name, as
/// `was` shows. The first release stored neither `was` nor `from_baselines`.
bool is_from_before_rename(const CaseResult& stored, const std::string& was);

/// The cases that a run is compared with, from any number of files.
class OldCases {
 public:
  /// A case, and what measured it.
  struct Entry {
    CaseResult result;
    std::string device_key;
    Provenance provenance;
    std::shared_ptr<const DeviceInfo> device;  ///< Its file's.
    bool is_of_a_run = false;  ///< Its file is no baseline, and so has `was` in every release.
  };

  /// The old side of a paired run, whose failures count too. The `gained` ids have no former ones.
  static OldCases paired(Results results, std::set<std::string> gained = {});
  /// Takes in the cases of a file, but not the skipped ones, nor a baseline's failures.
  void add(Results results);
  /// Takes in what only the specs know: whether the former names of a suite's cases are in use.
  /// Call it after `add`.
  void note_renames(const Suite& suite);
  /// The case of the same id, or of the id that it had before a rename; null if there is none.
  const Entry* find(const CaseResult& now) const;
  /// Whether a case still stands for its former id. It does not once its own entry has the rename,
  /// since a case that has that id by then is another.
  bool is_rename_open(const std::string& id, const std::string& was) const;
  const std::map<std::string, Entry>& entries() const { return entries_; }
  bool is_paired() const { return paired_; }

 private:
  std::map<std::string, Entry> entries_;
  std::set<BenchRename> stored_renames_;
  std::set<std::string> renamed_;  ///< The ids whose former bench's name is free.
  std::set<std::string> gained_;   ///< The ids that are new to a bench whose rename is stored.
  bool paired_ = false;
};

/// The threshold for what timed a case, whatever its gates say and however short it is.
double usual_threshold_pct(const CaseResult& result, const Results& run);
/// The rule for the time of one of a run's cases. `old` may be null.
TimeRule rule_for(const CaseResult& result, const CaseResult* old, const Results& run, bool paired);
/// Whether the old side of a case with the same fingerprint is enough to decide all its gates.
bool can_judge_unchanged(const CaseResult& now, const CaseResult& old, const Results& run,
                         bool paired);

/// Applies the resource gates alone, to cases that were built but not run.
void judge_resources(Results& run, const OldCases& old);
/// Gives each measured case its verdict, and adds an entry for each that is missing.
void judge_run(Results& run, const OldCases& old);

}  // namespace gpubench::judge
