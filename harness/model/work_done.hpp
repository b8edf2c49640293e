#pragma once

#include <numeric>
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
  /// The elements of its buffers but for scratch, or of the arrays that Python code takes and
  /// gives.
  std::vector<double> sizes;
  double bytes = 0;  ///< Of all those.
  std::vector<OutputSummary> outputs;
  bool is_verified = false;  ///< The values were held against a reference or a golden file.
  std::string unknown;

  /// A single value says nothing of the work's size, and a few arrays say enough.
  void add(double elements, double element_bytes) {
    bytes += elements * element_bytes;
    constexpr std::size_t most = 16;
    if (elements > 1 && sizes.size() < most) sizes.push_back(elements);
  }
  double elements() const { return std::accumulate(sizes.begin(), sizes.end(), 0.0); }
};

}  // namespace gpubench
