#include "pairing/shared_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pairing/assigned_pairs.hpp"
#include "util/environment.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

using Files = TrackedSources::Files;

Files files_like(const TrackedSources& sources, const Strings& globs) {
  Files files;
  for (const auto& glob : globs) files.merge(sources.own_files(glob));
  return files;
}

Files scripts_of(const TrackedSources& sources) {
  return files_like(sources,
                    {"*.sh", "*.bash", "*.env", ".envrc", "*.yml", "*.yaml", "Dockerfile*"});
}

/// By variable and then by value, a script that assigns it.
std::map<std::string, std::map<std::string, fs::path>> assignments_in(const Files& scripts) {
  static const Regex assignment(R"((?:^|[\s"'])([A-Z][A-Z0-9_]+)(?:=|: +)["']?([^\s"']+)(.*))");
  std::map<std::string, std::map<std::string, fs::path>> all;
  for (const auto& file : scripts) {
    for (const auto& [name, value] : pairs_in(read_if_present(file), assignment, {":", "="}))
      all[name][value] = file;
  }
  return all;
}

/// A variable that is gone leaves no sign of whether it was ever in our environment.
bool may_set_up_the_gate(const fs::path& script) {
  return mentions(script.filename().string(), "env") ||
         mentions(read_if_present(script), "gpubench");
}

/// Whether CUDA, a framework or the baseline revision's own code reads a variable. Those that only
/// say where something is are left out.
bool is_read(const std::string& name, const TrackedSources& sources, const Relocation& relocation) {
  static const Regex of_places(
      "VISIBLE_DEVICES|_(HOME|PATH|DIR|ROOT|VERSION)$|^(CI|PATH|HOME|GPUBENCH.*)$");
  static const Regex of_libraries(
      "^(CUDA|CUBLAS|CUBLASLT|CUDNN|NCCL|NVCC|NVIDIA|TRITON|TORCH|TORCHINDUCTOR|TORCHDYNAMO|"
      "PYTORCH|XLA|JAX|CUPY|NUMBA|OMP|MKL|OPENBLAS)_");
  if (of_places.is_in(name)) return false;
  return of_libraries.is_in(name) ||
         std::ranges::any_of(
             files_like(sources, {"*.py", "*.c", "*.cc", "*.cpp", "*.cu", "*.cuh", "*.h", "*.hpp"}),
             [&](const fs::path& source) {
               const auto text = read_if_present(relocation.counterpart(source));
               return mentions(text, '"' + name + '"') || mentions(text, "'" + name + "'");
             });
}

Product shared_change(const std::string& name, const std::string& what) {
  return {.name = name, .behind = what, .unlike_other_side = true};
}

}  // namespace

std::vector<Product> changed_variables(const TrackedSources& sources,
                                       const Relocation& relocation) {
  const auto scripts = scripts_of(sources);
  auto old_scripts = scripts_of(TrackedSources(relocation.other));
  // A folder that is given in place of a commit may have no git.
  for (const auto& file : scripts) old_scripts.insert(relocation.counterpart(file));
  const auto is_the_same = [&](const fs::path& file) {
    return read_if_present(file) == read_if_present(relocation.origin_of(file));
  };
  if (std::ranges::all_of(old_scripts, is_the_same)) return {};
  const auto ours = assignments_in(scripts);
  const auto theirs = assignments_in(old_scripts);
  const auto change = [](const fs::path& file, const std::string& name) {
    return std::vector{shared_change(
        "the environment", fmt::format("{} has changed {}, and both revisions get one environment",
                                       display_path(file), name))};
  };
  for (const auto& [name, files] : ours) {
    const auto value = env(name);
    if (files.contains(value) && !(theirs.contains(name) && theirs.at(name).contains(value)) &&
        is_read(name, sources, relocation))
      return change(files.at(value), name);
  }
  for (const auto& [name, files] : theirs) {
    if (ours.contains(name) || !env(name).empty()) continue;
    for (const auto& [value, file] : files) {
      if (may_set_up_the_gate(file) && is_read(name, sources, relocation))
        return change(relocation.origin_of(file), name);
    }
  }
  return {};
}

std::vector<Product> changed_entry_points(const TrackedSources& sources,
                                          const Relocation& relocation) {
  static const Regex entry(R"(([\w.-]+)["']?\s*=\s*["']?([\w.]+:(?!main\b)[\w.]+)(.*))");
  const auto entries_in = [](const fs::path& file) {
    return pairs_in(read_if_present(file), entry, {"="});
  };
  const auto loads_some = [](const fs::path& file) {
    return mentions(read_if_present(file), "entry_points(");
  };
  for (const auto& file : files_like(sources, {"pyproject.toml", "setup.py", "setup.cfg"})) {
    if (entries_in(file) != entries_in(relocation.counterpart(file)) &&
        std::ranges::any_of(sources.own_files("*.py"), loads_some))
      return {shared_change(
          "the entry points",
          fmt::format("{} has changed an entry point, and both revisions get those of one install",
                      display_path(file)))};
  }
  return {};
}

}  // namespace gpubench::pairing
