#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

// A framework's arrays, copied to the host. A dtype has NumPy's or PyTorch's name.

namespace gpubench::worker::python {

/// As `compare`, with the type's default for a tolerance that is negative.
std::string compare_arrays(const std::string& name, std::string_view dtype, std::string_view got,
                           std::string_view expected, double rtol, double atol);

/// Whether a result that `compare_arrays` refuses under the default `atol` differs from a zero but
/// for rounding. `again` gives what the reference makes of inputs that are nudged.
bool is_rounding_error(std::string_view dtype, std::string_view got, std::string_view expected,
                       double rtol, const std::function<std::string(int steps)>& again);

/// Makes reals smaller by a little that grows with `steps`.
void nudge_array(std::string_view dtype, std::span<char> data, int steps);

/// Reals shrink by up to half, each by another factor, which keeps signs, zeros and ranges. Some
/// integers take their neighbour's value, which keeps ranges and order.
void vary_array(std::string_view dtype, std::span<char> data, int step);

}  // namespace gpubench::worker::python
