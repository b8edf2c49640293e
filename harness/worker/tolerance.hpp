#pragma once

#include <functional>

#include "worker/comparison.hpp"

// A default `atol` suits values near 1. Where all expected values are below it, any constant would
// pass, so it shrinks with them, unless they are themselves only the rounding error of a zero.

namespace gpubench::worker {

/// The tolerance with an `atol` that is small beside the expected values. An explicit one stands.
Tolerance scaled_tolerance(Tolerance tolerance, const Elements& got, const Elements& expected);

/// The most `steps` by which inputs are nudged.
inline constexpr int most_nudges = 5;

/// Whether a result is rounding error, by what it becomes `again` on inputs that are `nudged`. A
/// real result then changes a little, or jumps once where the inputs lay on an edge, as whole
/// numbers do. Rounding error changes wholly every time.
bool keeps_changing(const Elements& expected, const std::function<std::string(int steps)>& again);

/// The same where the result cannot be computed again: rounding error scatters around zero, and is
/// either far below the type's step at the size of the inputs, or a small number of such steps,
/// which leaves it few digits.
bool looks_like_rounding(const Elements& expected, Element computed_in, double input_size);

/// The largest finite magnitude.
double largest_of(const Elements& values);

/// The values, each smaller by a little that grows with `steps`.
std::string nudged(const Elements& values, int steps);

}  // namespace gpubench::worker
