#pragma once

#include "measure/workers.hpp"
#include "model/code_diff.hpp"
#include "spec/load.hpp"

namespace gpubench::commands {

/// What `diff` is asked for, beside the specs.
struct DiffRequest {
  std::string against;
  std::vector<int> ccs;  ///< As `check` would choose them, if there are none.
  bool sass = false;
};

/// Builds the cases as they are and as another revision or folder has them, compares their machine
/// code, and applies the resource gates.
CodeDiff diff_specs(const spec::Options& options, const DiffRequest& request,
                    const measure::DeviceChoice& choice, measure::Progress& progress,
                    const spec::BeforeWork& before_work);

}  // namespace gpubench::commands
