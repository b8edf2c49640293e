#include "pairing/cmake_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pairing/cmake_defaults.hpp"
#include "pairing/setting_sources.hpp"
#include "util/error.hpp"

namespace gpubench::pairing {
namespace {

/// A setting whose option has been renamed would not reach the baseline revision.
void require_no_renamed_option(const CacheCommands& our_commands,
                               const CacheCommands& their_commands, const CmakeCache& cache,
                               const std::set<std::string>& settings) {
  const auto is_new = [&](const std::string& name) {
    return our_commands.contains(name) && !their_commands.contains(name) &&
           !name.starts_with("CMAKE_");
  };
  const auto added = std::ranges::find_if(settings, is_new);
  if (added == settings.end()) return;
  for (const auto& [name, commands] : their_commands) {
    if (cache.contains(name) || our_commands.contains(name) || mentions(name, "$")) continue;
    throw InputError(fmt::format(
        "you have set {0}, which the baseline revision lacks, and it has {1}, which is "
        "gone now. In case that is a rename, configure your build folder with a value for {1} too",
        *added, name));
  }
}

}  // namespace

fs::path cmake_source_of(const fs::path& build_dir) {
  return cmake_cache_of(build_dir)["CMAKE_HOME_DIRECTORY"].value;
}

Strings cmake_settings(const fs::path& build_dir, const Relocation& relocation) {
  auto cache = cmake_cache_of(build_dir);
  // A project may include files from above its own folder.
  auto our_files = cmake_files_in(relocation.today, relocation.other);
  auto their_files = cmake_files_in(relocation.other, relocation.today);
  const auto [defaults, settings] =
      our_files == their_files ? EntryOrigins{}
                               : origins_of_entries(build_dir, relocation.today, our_files);
  const auto ours = cache_commands_in(our_files);
  auto theirs = cache_commands_in(their_files);
  require_no_renamed_option(ours, theirs, cache, settings);
  Strings arguments{"-G", cache["CMAKE_GENERATOR"].value};
  Definitions copied;
  for (const auto& [name, entry] : cache) {
    // The commands tell of an entry that a fresh configuration did not reach.
    if (entry.is_internal() || defaults.contains(name) ||
        (!settings.contains(name) && ours.contains(name) && ours.at(name) != theirs[name]))
      continue;
    auto value = copied[name] = entry.value;
    if (mentions(value + "/", cache["CMAKE_CACHEFILE_DIR"].value + "/")) {
      // A package manager leaves its files there. All else is the build's own output.
      if (!contains(Strings{"CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH"},
                    name))
        continue;
    } else if (mentions(name, "_OUTPUT_") || name == "FETCHCONTENT_BASE_DIR") {
      // In a shared folder the other revision would write over today's files.
      if (value.starts_with('/')) value = relocation.counterpart(value);
      if (value.empty()) continue;
    } else {
      value = relocation.moved_within(value);
    }
    arguments.push_back(definition_of(name, {entry.type, value}));
  }
  require_same_setting_sources({std::move(cache), std::move(copied), std::move(our_files),
                                std::move(their_files), std::move(theirs)},
                               relocation);
  return arguments;
}

}  // namespace gpubench::pairing
