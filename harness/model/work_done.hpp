#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubench {

/// What one operation did to an `out` or `inout` buffer, going by a sample of it.
struct OutputSummary {
  std::string name;
  double written = 0;    ///< The share of its elements.
  double magnitude = 0;  ///< The mean size of the finite ones among those.
  std::string unknown;
};

/// Enough of an operation's data to tell whether it still does the work that it did.
struct WorkDone {
  std::int64_t arrays = 0;  ///< Its buffers but for scratch, or the arrays that Python code names.
  double elements = 0;      ///< Of all those.
  std::vector<OutputSummary> outputs;
  bool is_verified = false;  ///< The values were held against a reference or a golden file.
  std::string unknown;
};

}  // namespace gpubench
