#include "pairing/build_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pairing/cmake_defaults.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

/// Whether an option's name speaks of tests, examples and the like, or of warnings.
bool is_about_other_targets(const std::string& name) {
  static const Regex other_targets(
      "(^|_|build|enable|with)(g|c|py|doc|google|unit|self|micro|nv)?"
      "(test|bench|mock|example|docs?(_|$)|documentation|install|werror|warning|fetchcontent|"
      "cpack)");
  return other_targets.is_in(lower(name));
}

}  // namespace

bool may_change_speed(const std::string& name, const CacheEntry& entry) {
  if (entry.is_internal()) return false;
  if (name.starts_with("CMAKE_"))
    return contains(
        Strings{"CMAKE_BUILD_TYPE", "CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_CUDA_FLAGS",
                "CMAKE_CUDA_ARCHITECTURES", "CMAKE_INTERPROCEDURAL_OPTIMIZATION"},
        name);
  return !mentions(entry.value, "/") && entry.type != "PATH" && entry.type != "FILEPATH" &&
         !is_about_other_targets(name);
}

void require_same_settings(const Case& old, const Strings& todays_command, const fs::path& folder,
                           Origins& origins) {
  const auto& relocation = old.relocation;
  const auto own = relocation.origin_of(folder);
  auto theirs = cmake_cache_of(folder);
  const auto is_part_of_the_change = [&](const std::string& name) {
    const auto commands = join(todays_command, " ") + " " + join(old.build, " ");
    // A script, makefile or preset that the command uses may set it.
    const auto sets_it = [&](const fs::path& file) {
      const auto file_name = file.filename().string();
      const bool is_used = mentions(commands, file_name) ||
                           (file_name == "CMakePresets.json" && mentions(commands, "--preset")) ||
                           (file_name == "Makefile" && mentions(" " + commands + " ", " make "));
      return is_used && (mentions(read_if_present(file), name) ||
                         mentions(read_if_present(relocation.counterpart(file)), name));
    };
    if (mentions(commands, name) || std::ranges::any_of(origins.changed_sources(), sets_it))
      return true;
    return !origins.changed_build_file().empty() &&
           origins_of_entries(own, relocation.today,
                              cmake_files_in(relocation.today, relocation.other))
               .defaults.contains(name);
  };
  for (const auto& [name, entry] : cmake_cache_of(own)) {
    // A cache keeps the options that its project has since dropped.
    if (!theirs.contains(name) && entry.value == "OFF") continue;
    const auto& value = theirs[name].value;
    if (!may_change_speed(name, entry) || relocation.moved_within(entry.value) == value ||
        entry.value == value || is_part_of_the_change(name))
      continue;
    throw InputError(fmt::format(
        "{} has {}='{}', which the 'build' of {} does not set, so the baseline revision was built "
        "with '{}'; add it to 'build', or pass --build-dir and use {{build}}",
        display_path(own), name, entry.value, old.id, value));
  }
}

}  // namespace gpubench::pairing
