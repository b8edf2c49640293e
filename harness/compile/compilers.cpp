#include "compile/compilers.hpp"

#include <fmt/core.h>

#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"

namespace gpubench::compile {

fs::path toolkit() {
  static const fs::path found = find_toolkit_program("nvcc").parent_path().parent_path();
  return found;
}

/// conda keeps them only under `targets`.
fs::path toolkit_headers() {
  std::error_code ignored;
  if (!fs::exists(toolkit() / "include/cuda_runtime.h")) {
    for (const auto& target : fs::directory_iterator(toolkit() / "targets", ignored))
      return target.path() / "include";
  }
  return toolkit() / "include";
}

/// The assembler of CUDA 12.0 crashes on the lines of half-precision code for sm_90.
bool takes_line_info() {
  static const bool takes =
      !mentions(read_if_present(toolkit_headers() / "cuda_runtime_api.h"), "CUDART_VERSION  12000");
  return takes;
}

std::string nvcc() {
  if (toolkit().empty())
    throw Error("nvcc was not found; install the CUDA toolkit, or set CUDA_HOME to it");
  return toolkit() / "bin/nvcc";
}

std::string cpp_compiler(const Sources& sources) {
  const auto name = env("CXX").empty() ? "c++" : env("CXX");
  const auto path = find_program(name);
  if (path.empty())
    throw Error(fmt::format("the C++ compiler '{}' was not found; install one, or set CXX", name));
  // A wrapper of the project's that is unchanged stays here, where its untracked tools are.
  const auto own = fs::absolute(path);
  const auto theirs = fs::path(sources.relocation.moved(own.parent_path())) / own.filename();
  return theirs != own && fs::exists(theirs) && read_if_present(theirs) != read_if_present(own)
             ? theirs
             : own;
}

bool is_clang(const std::string& compiler, const fs::path& folder) {
  thread_local std::map<std::string, bool> known;
  if (!known.contains(compiler))
    known[compiler] = mentions(process::run({{compiler, "--version"}, folder}, 600 * second).output,
                               "clang version");
  return known[compiler];
}

std::map<std::string, std::string> search_paths(const Sources& sources) {
  std::map<std::string, std::string> variables;
  for (const char* name : search_path_variables) {
    Strings folders;
    for (const auto& folder : split(env(name), ':')) {
      if (auto moved = sources.relocation.moved(folder); moved != folder)
        folders.push_back(std::move(moved));
      folders.push_back(folder);
    }
    if (join(folders, ":") != env(name)) variables[name] = join(folders, ":");
  }
  return variables;
}

}  // namespace gpubench::compile
