#pragma once

#include <map>

#include "judge/time_verdict.hpp"

namespace gpubench::judge {

/// The cases that a run is compared with, from any number of files.
class OldCases {
 public:
  /// A measured case, and what measured it.
  struct Entry {
    CaseResult result;
    std::string device_key;
    Provenance provenance;
  };

  /// Takes in the cases of a file that have a time.
  void add(Results results);
  /// Null if there is no such case.
  const Entry* find(const std::string& id) const;
  const std::map<std::string, Entry>& entries() const { return entries_; }

 private:
  std::map<std::string, Entry> entries_;
};

/// The rule for the time of one of a run's cases.
TimeRule rule_for(const CaseResult& result, const Results& run);
/// Applies the resource gates alone, to cases that were built but not run.
void judge_resources(Results& run, const OldCases& old);
/// Gives each measured case its verdict, and adds an entry for each that is missing.
void judge_run(Results& run, const OldCases& old);

}  // namespace gpubench::judge
