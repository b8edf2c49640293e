#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpubench {

/// This program's release.
std::string program_version();
/// The value of an environment variable; empty if it is not set.
std::string env(const std::string& name);
/// Whether a variable is set to anything but empty, `0` or `false`.
bool env_flag(const std::string& name);
/// Where a CUDA toolkit may be, best first: `CUDA_HOME`, `CUDA_PATH`, then the usual places.
std::vector<std::filesystem::path> toolkit_roots();
/// A program of the toolkit, or else on `PATH`; empty if there is none.
std::filesystem::path find_toolkit_program(const std::string& name);
/// Where builds and work trees are kept: `GPUBENCH_CACHE`, or else the user's cache folder.
std::filesystem::path cache_folder();
/// The program as a `PATH` finds it from the folder `start`; empty if it does not.
std::filesystem::path find_program(const std::string& name,
                                   const std::string& search_path = env("PATH"),
                                   const std::filesystem::path& start = {});

}  // namespace gpubench
