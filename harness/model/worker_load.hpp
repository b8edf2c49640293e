#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "model/buffer.hpp"
#include "model/builtin.hpp"
#include "model/kernel_launch.hpp"
#include "model/python.hpp"
#include "util/text.hpp"

// What building gives, for a case that a worker runs.

namespace gpubench {

/// An axis or param, as C++ in a spec sees it.
struct Variable {
  std::string name;
  std::string type;
  std::string value;
};

/// How the differences between two buffers are summed up.
enum class Norm { max, mean, l2 };
constexpr auto enum_names(Norm) { return std::array{"max", "mean", "l2"}; }

/// How far an output may be from what is expected.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  Norm norm = Norm::max;
  bool nan_matches = false;
  bool atol_is_default = false;  ///< So it shrinks where the expected values are small.
};

/// Wide enough for a different order of operations, in each type's own precision.
inline Tolerance default_tolerance(Element type) {
  if (type == Element::f64) return {1e-9, 1e-12};
  if (type == Element::f32) return {1e-4, 1e-5};
  if (type == Element::f16) return {1e-2, 1e-3};
  if (type == Element::bf16) return {2e-2, 1e-2};
  return is_real(type) ? Tolerance{0.25, 0.125} : Tolerance{};
}

/// How outputs are checked.
struct Verification {
  std::map<std::string, std::string> expect;  ///< By buffer, its golden file.
  std::string check;
  std::map<std::string, Tolerance> tolerances;  ///< By buffer.
};

/// A place in an argument that holds an address within a buffer.
struct BoundPointer {
  std::int64_t at = 0;
  std::int64_t buffer = 0;
  std::int64_t offset_bytes = 0;
};

/// An argument of a kernel, in its parameter's type.
struct BoundArgument {
  std::vector<std::uint8_t> bytes;
  std::vector<BoundPointer> pointers;

  /// The bytes to pass, once the buffers have their addresses.
  std::vector<std::uint8_t> bytes_with(const std::vector<void*>& buffers) const {
    auto all = bytes;
    for (const auto& [at, buffer, offset_bytes] : pointers) {
      const char* address = static_cast<const char*>(buffers.at(buffer)) + offset_bytes;
      std::memcpy(&all.at(at), static_cast<const void*>(&address), sizeof address);
    }
    return all;
  }
};

/// A launch of a kernel that was found in a cubin.
struct BoundLaunch {
  std::string kernel;
  std::string symbol;  ///< The mangled name.
  Extent grid;
  Extent block;
  Extent cluster;  ///< Empty if the launch sets none.
  std::int64_t shared_bytes = 0;
  bool cooperative = false;
  std::vector<BoundArgument> args;
};

/// The built code of one operation: launches, or a call.
struct BuiltProgram {
  std::vector<BoundLaunch> launches;
  bool is_call = false;
  std::string cubin;                           ///< The file that holds the launches' kernels.
  std::map<std::string, std::string> symbols;  ///< By buffer, its variable in the cubin.
  std::string library;         ///< The shared library that holds the C++ of the spec.
  bool launches_more = false;  ///< One of the kernels can launch kernels itself.
  bool has_variables = false;  ///< The cubin has variables, in which state can be kept.
};

/// All that a worker needs to run one operation: a built-in workload, a program, or Python code.
struct WorkerLoad {
  std::optional<Builtin> builtin;
  std::optional<BuiltProgram> program;
  std::optional<BuiltProgram>
      reference;  ///< If it is a call with no library, it is in the program's.
  std::optional<PythonLoad> python;
  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  std::int64_t seed = 0;
  Verification verify;
  std::string executable;  ///< Set if one of the libraries is a program, which is then the worker.
  std::string folder;      ///< Where its host code runs, if not in our working directory.

  bool is_call() const { return program && program->is_call; }
  /// Whether it is only launches that gpubench makes itself, with no host code of the user's.
  bool is_plain_launches() const {
    return !python && (!program || (program->library.empty() && !program->launches_more));
  }
  /// Whether the reference too is such, so that all work is surely on one stream.
  bool needs_one_queue() const {
    return is_plain_launches() && (!reference || reference->library.empty());
  }
  bool has_buffer(Role role) const { return std::ranges::count(buffers, role, &Buffer::role) > 0; }
  /// What the buffers take, with the copies from which some are restored.
  double buffer_bytes() const {
    double bytes = 0;
    for (const auto& buffer : buffers)
      bytes += static_cast<double>(buffer.bytes()) * (buffer.role == Role::inout ? 2 : 1);
    return bytes;
  }
};

}  // namespace gpubench
