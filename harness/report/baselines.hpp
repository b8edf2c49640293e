#pragma once

#include "model/baseline_edit.hpp"
#include "model/results.hpp"
#include "report/grid.hpp"
#include "report/listing.hpp"

namespace gpubench::report {

/// A baseline and where it is.
struct BaselineFile {
  std::string path;
  Results results;
};

/// A line for each baseline.
Listing list_baselines(const std::vector<BaselineFile>& files, const Style& style);
/// The cases of each baseline.
Listing show_baselines(const std::vector<BaselineFile>& files, const Style& style);
/// What an update or a prune changed.
Listing list_edits(const std::vector<BaselineEdit>& edits, const Style& style);

}  // namespace gpubench::report
