#pragma once

#include <string>

namespace gpubench {

/// What one operation gets done; zero where it is not known.
struct Work {
  double bytes = 0;
  double flops = 0;
  double items = 0;
  std::string unknown;
};

}  // namespace gpubench
