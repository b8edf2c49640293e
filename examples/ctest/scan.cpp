#include "scan.hpp"

#include <algorithm>
#include <numeric>

void running_sum(float* out, const float* in, int count) {
  std::inclusive_scan(in, in + count, out);
}

void running_max(float* out, const float* in, int count) {
  std::inclusive_scan(in, in + count, out, [](float a, float b) { return std::max(a, b); });
}
