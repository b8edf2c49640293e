#pragma once

#include "support/sandbox.hpp"
#include "util/environment.hpp"

namespace gpubench::test {

/// Builds a file of the project with nvcc, once for each name.
inline std::string built_with_nvcc(const std::string& name, const std::string& source,
                                   const Strings& flags) {
  static const TemporaryFolder folder;
  const auto path = folder.path() / name;
  if (fs::exists(path)) return path;
  process::Command command{
      {find_toolkit_program("nvcc"), "-arch=native", "-o", path, project_file(source), "-ldl"}};
  append(command.argv, flags);
  REQUIRE_EQ(process::run(command, 300 * second).output, "");
  return path;
}

inline std::string test_program() {
  return built_with_nvcc("program", "tests/gpu/program.cu", {"-O2", "-lineinfo"});
}

inline std::string odd_program() {
  return built_with_nvcc("odd", "tests/gpu/odd_program.cu",
                         {"-O2", "-lineinfo", "-rdc=true", "-lcuda"});
}

}  // namespace gpubench::test
