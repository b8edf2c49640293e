#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/builtin.hpp"
#include "core/diagnostics.hpp"
#include "core/kernel_launch.hpp"
#include "core/relocation.hpp"
#include "core/trace.hpp"

// A spec gives a workload. Building it fills in the members marked "built".

namespace gpubench {

/// The user's files and how they are compiled. Paths are absolute.
struct Sources {
  Strings files;
  Strings includes;
  Strings defines;  ///< Each `NAME=VALUE`.
  Strings flags;
  Strings link;
  std::string arch;  ///< The device's own if empty.
  std::string compile_commands;
  std::string folder;     ///< The spec's, where the compiler runs.
  Relocation relocation;  ///< Of the paths in `compile_commands`.

  bool operator==(const Sources&) const = default;
};

/// One argument of a kernel.
struct Argument {
  Position at;
  std::optional<std::int64_t> buffer;  ///< Its index, if it is a buffer.
  std::string digits;                  ///< Else the number, in plain decimal.
  double value = 0;
  bool written_as_real = false;
  std::optional<Element> type;      ///< If the spec names one.
  std::vector<std::uint8_t> bytes;  ///< Built: the number in the parameter's type.
};

/// One launch of a kernel that the spec names.
struct Launch {
  Position at;
  Position args_at;
  Position block_at;
  std::string kernel;
  Extent grid;  ///< Three numbers, as are `block` and `cluster`.
  Extent block;
  Extent cluster;  ///< Empty if the launch sets none.
  std::int64_t shared_bytes = 0;
  bool cooperative = false;
  std::vector<Argument> args;
  std::string symbol;  ///< Built: the mangled name.
};

/// The user's code for one operation: launches, or a call.
struct Program {
  Sources sources;
  std::vector<Launch> launches;
  std::string call;
  std::string setup;
  std::string returns;
  std::string cubin;  ///< Built: the file that holds the launches' kernels.
  std::map<std::string, std::string> symbols;  ///< Built: by buffer, its variable in the cubin.
  std::string library;         ///< Built: the shared library that holds the C++ of the spec.
  bool launches_more = false;  ///< Built: one of the kernels can launch kernels itself.
  bool has_variables = false;  ///< Built: the cubin has variables, in which state can be kept.
};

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

/// How outputs are checked.
struct Verification {
  std::optional<Program> reference;  ///< With a call and no library, it is in the main library.
  std::map<std::string, std::string> expect;  ///< By buffer, its golden file.
  std::string check;
  std::map<std::string, Tolerance> tolerances;  ///< By buffer.
};

/// What is repeated to give a command's counters their passes.
enum class Replayed { kernel, application };
constexpr auto enum_names(Replayed) { return std::array{"kernel", "application"}; }

/// A program of the user's, whose GPU work is watched from inside.
struct CommandLine {
  Strings argv;
  std::string folder;
  std::map<std::string, std::string> environment;
  WorkFilter filter;
  double operations = 1;
  Replayed replay = Replayed::kernel;
};

/// All that it takes to run one operation: a built-in workload, a program or a command.
struct Workload {
  std::optional<Builtin> builtin;
  std::optional<Program> program;
  std::optional<CommandLine> command;
  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  std::int64_t seed = 0;
  std::string prepare;
  Verification verify;
  Strings build;  ///< The command that builds what is linked.
  std::string build_folder;
  std::string kernels;  ///< Which kernels of a call the resource gates hold for.
  Position kernels_at;

  bool is_call() const { return program && !program->call.empty(); }
  bool has_buffer(Role role) const { return std::ranges::count(buffers, role, &Buffer::role) > 0; }
};

/// What one operation gets done; zero where it is not known.
struct Work {
  double bytes = 0;
  double flops = 0;
  double items = 0;
  std::string unknown;
};

}  // namespace gpubench
