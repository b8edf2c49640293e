#pragma once

#include "worker/comparison.hpp"

// A default `atol` suits values near 1. Where all expected values are below it, any constant would
// pass, so it shrinks with them, unless they are themselves only the rounding error of a zero.

namespace gpubench::worker {

/// The tolerance with an `atol` that is small beside the expected values. An explicit one stands.
Tolerance scaled_tolerance(Tolerance tolerance, const Elements& got, const Elements& expected);

/// Whether a result is rounding error, by what it became when the inputs were changed a little.
/// A real result then changes a little too, and rounding error changes wholly.
bool changed_wholly(const Elements& expected, const Elements& again);

/// The same where the result cannot be computed again: rounding error scatters around zero, and is
/// either far below the type's step at the size of the inputs, or a small number of such steps,
/// which leaves it few digits.
bool looks_like_rounding(const Elements& expected, Element computed_in, double input_size);

/// The largest finite magnitude.
double largest_of(const Elements& values);

/// The values, each smaller by a little that grows with `steps`.
std::string nudged(const Elements& values, int steps);

}  // namespace gpubench::worker
