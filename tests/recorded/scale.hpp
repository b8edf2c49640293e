#pragma once

inline void scale(float* out, const float* in, int count) {
  for (int i = 0; i < count; ++i) out[i] = FACTOR * in[i];
}
