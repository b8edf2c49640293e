#include "util/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "util/error.hpp"
#include "util/text.hpp"

namespace gpubench {
namespace fs = std::filesystem;

std::string program_version() { return GPUBENCH_VERSION; }

std::string env(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool env_flag(const std::string& name) {
  const auto value = lower(env(name));
  return !value.empty() && value != "0" && value != "false";
}

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!env(variable).empty()) roots.emplace_back(env(variable));
  }
  if (const auto nvcc = find_program("nvcc"); !nvcc.empty()) {
    roots.push_back(fs::canonical(nvcc).parent_path().parent_path());
  }
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
  return roots;
}

fs::path find_toolkit_program(const std::string& name) {
  for (const auto& root : toolkit_roots()) {
    if (auto path = find_program(root / "bin" / name); !path.empty()) return path;
  }
  return find_program(name);
}

fs::path cache_folder() {
  if (!env("GPUBENCH_CACHE").empty()) return fs::absolute(env("GPUBENCH_CACHE"));
  if (!env("XDG_CACHE_HOME").empty()) return fs::absolute(env("XDG_CACHE_HOME")) / "gpubench";
  if (!env("HOME").empty()) return fs::absolute(env("HOME")) / ".cache/gpubench";
  throw InputError("there is no folder for the build cache; set GPUBENCH_CACHE or HOME");
}

fs::path find_program(const std::string& name, const std::string& search_path,
                      const fs::path& start) {
  for (const auto& folder : mentions(name, "/") ? Strings{""} : split(search_path, ':')) {
    auto path = start / folder / name;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

}  // namespace gpubench
