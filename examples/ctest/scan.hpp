#pragma once

/// Each output is the sum of the inputs up to it.
void running_sum(float* out, const float* in, int count);
/// Each output is the largest of the inputs up to it.
void running_max(float* out, const float* in, int count);
