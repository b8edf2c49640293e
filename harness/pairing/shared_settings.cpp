#include "pairing/shared_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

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

/// What a pattern's two groups match in the lines of a file.
std::multimap<std::string, std::string> pairs_in(const fs::path& file, const Regex& pattern) {
  std::multimap<std::string, std::string> pairs;
  for (const auto& line : split(read_if_present(file), '\n')) {
    for (auto match = pattern.search(split(line.substr(0, 500), '#')[0]); !match.empty();
         match = pattern.search(match[3]))
      pairs.emplace(match[1], match[2]);
  }
  return pairs;
}

/// Whether CUDA, a framework or the baseline revision's own code reads a variable. Those that only
/// say where something is are left out.
bool is_read(const std::string& name, const TrackedSources& sources, const Relocation& relocation) {
  static const Regex of_places(
      "VISIBLE_DEVICES|_(HOME|PATH|DIR|ROOT)$|^(CI|PATH|HOME|GPUBENCH.*)$");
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
  static const Regex assignment(R"((?:^|[\s"'])([A-Z][A-Z0-9_]+)(?:=|: +)["']?([^\s"']+)(.*))");
  for (const auto& file : files_like(sources, {"*.sh", "*.bash", "*.env", ".envrc", "*.yml",
                                               "*.yaml", "Dockerfile*", "Makefile", "justfile"})) {
    const auto old_file = relocation.counterpart(file);
    if (read_if_present(file) == read_if_present(old_file)) continue;
    const auto ours = pairs_in(file, assignment);
    const auto theirs = pairs_in(old_file, assignment);
    const auto is_new = [&](const auto& pair) {
      return env(pair.first.c_str()) == pair.second && std::ranges::count(theirs, pair) == 0;
    };
    const auto is_dropped = [&](const auto& pair) {
      return !ours.contains(pair.first) && env(pair.first.c_str()).empty();
    };
    for (const auto* pairs : {&ours, &theirs}) {
      for (const auto& pair : *pairs) {
        if ((pairs == &ours ? is_new(pair) : is_dropped(pair)) &&
            is_read(pair.first, sources, relocation))
          return {
              shared_change("the environment",
                            fmt::format("{} has changed {}, and both revisions get one environment",
                                        display_path(file), pair.first))};
      }
    }
  }
  return {};
}

std::vector<Product> changed_entry_points(const TrackedSources& sources,
                                          const Relocation& relocation) {
  static const Regex entry(R"(([\w.-]+)["']?\s*=\s*["']?([\w.]+:(?!main\b)[\w.]+)(.*))");
  const auto loads_some = [](const fs::path& file) {
    return mentions(read_if_present(file), "entry_points(");
  };
  for (const auto& file : files_like(sources, {"pyproject.toml", "setup.py", "setup.cfg"})) {
    if (pairs_in(file, entry) != pairs_in(relocation.counterpart(file), entry) &&
        std::ranges::any_of(sources.own_files("*.py"), loads_some))
      return {shared_change(
          "the entry points",
          fmt::format("{} has changed an entry point, and both revisions get those of one install",
                      display_path(file)))};
  }
  return {};
}

}  // namespace gpubench::pairing
