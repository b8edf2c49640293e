#pragma once

#include "model/user_code.hpp"

namespace gpubench::compile {

/// The flags with which a project compiles these sources, from its `compile_commands.json`, as far
/// as any `compiler` that is named takes them, and without those that choose outputs, targets and
/// warnings. A header takes the flags of the nearest file that is listed.
Strings project_flags(const Sources& sources, const std::string& compiler, bool for_nvcc);

/// The file that `compile_commands` names, or holds if it is a folder.
fs::path database_of(const Sources& sources);

/// The `-O` flag that the project compiles its C++ with, or `no_optimisation`. It is empty if the
/// project does not decide that.
std::string project_optimisation(const Sources& sources);

/// The latest of the project's targets that a GPU can run, like "sm_80". It is empty if the project
/// does not decide that.
std::string project_arch(const Sources& sources, int cc);

/// The target that sources are built for. From Hopper on, the `a` target has all of a chip's
/// instructions, so it is the default unless the project compiles the source without them.
std::string arch_for(const Sources& sources, int cc);

/// What `Code::sources` holds. Only `as_one_unit` do they all get the flags of the first.
std::map<std::string, std::string> project_sources(const Sources& sources, bool as_one_unit);

/// The `.cu` files that the project compiles, those nearest to the first source first.
Strings project_cuda_files(const Sources& sources);

}  // namespace gpubench::compile
