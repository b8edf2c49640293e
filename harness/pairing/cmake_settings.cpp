#include "pairing/cmake_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pairing/cmake_defaults.hpp"
#include "store/cmake_presets.hpp"
#include "util/error.hpp"

namespace gpubench::pairing {
namespace {

/// A build folder does not say which preset made it, so none may have changed the variable, and a
/// new one that may have made it must give a value that an old one did.
void require_same_presets(store::CmakePresets ours, const store::CmakePresets& theirs,
                          const std::string& name, const std::string& value) {
  const auto value_in = [&](const auto& preset) {
    return preset.second.contains(name) ? preset.second.at(name) : "";
  };
  std::erase_if(ours, [&](const auto& preset) {
    const auto its = value_in(preset);
    const bool is_plain = its.starts_with('"') && its.find_first_of("$\\") == std::string::npos;
    return !theirs.contains(preset.first) && is_plain &&
           !mentions(value, its.substr(1, its.size() - 2));
  });
  const auto has_its_like = [&](const store::CmakePresets& others) {
    return [&](const auto& preset) {
      const auto same = others.find(preset.first);
      return same != others.end() ? value_in(*same) == value_in(preset)
                                  : value_in(preset).empty() ||
                                        std::ranges::count(others, value_in(preset), value_in) > 0;
    };
  };
  if (theirs.empty() || (std::ranges::all_of(ours, has_its_like(theirs)) &&
                         std::ranges::all_of(theirs, has_its_like(ours))))
    return;
  throw InputError(
      "CMakePresets.json sets " + name +
      " differently in the baseline revision, which your build folder's settings would hide; "
      "leave out --build-dir, and give the bench a 'build' command that names its preset");
}

/// CMake does not record `-C`. A file may have been given to it if nothing includes the file, and
/// the cache has all that it sets.
void require_same_initial_cache(const CmakeFiles& ours, const CmakeFiles& theirs,
                                const CmakeCache& cache) {
  for (const auto& [path, text] : ours) {
    if (path.extension() != ".cmake" || !theirs.contains(path) || theirs.at(path) == text) continue;
    const auto commands = cache_commands_in({{path, text}});
    const auto took_effect = [&](const auto& each) {
      const auto entry = cache.find(each.first);
      return entry != cache.end() && std::ranges::any_of(each.second, [&](const auto& command) {
               return mentions(command, entry->second.value) || mentions(command, "$");
             });
    };
    const auto includes_it = [&](const auto& file) {
      return file.first != path && file.first.extension() != ".json" &&
             std::ranges::any_of(split(file.second, '\n'), [&](const std::string& line) {
               return !trim(line).starts_with('#') && mentions(line, path.stem().string()) &&
                      mentions(lower(line), "include");
             });
    };
    const auto is_a_setting = [&](const auto& entry) {
      return entry.second.value.ends_with(path.filename().string());
    };
    if (commands.empty() || commands == cache_commands_in({{path, theirs.at(path)}}) ||
        path.stem().string().starts_with("Find") || !std::ranges::all_of(commands, took_effect) ||
        std::ranges::any_of(ours, includes_it) || std::ranges::any_of(cache, is_a_setting))
      continue;
    throw InputError(fmt::format(
        "your build folder has the settings of {}, as from cmake -C, and they would hide how that "
        "file differs in the baseline revision; include() it from CMakeLists.txt, or leave out "
        "--build-dir and give the bench a 'build' command",
        path.string()));
  }
}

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
  const auto source = cache["CMAKE_HOME_DIRECTORY"].value;
  // A project may include files from above its own folder.
  const auto our_files = cmake_files_in(relocation.today, relocation.other);
  const auto their_files = cmake_files_in(relocation.other, relocation.today);
  const auto [defaults, settings] =
      our_files == their_files ? EntryOrigins{}
                               : origins_of_entries(build_dir, relocation.today, our_files);
  require_same_initial_cache(our_files, their_files, cache);
  const auto ours = cache_commands_in(our_files);
  auto theirs = cache_commands_in(their_files);
  require_no_renamed_option(ours, theirs, cache, settings);
  const auto our_presets = store::read_cmake_presets(source);
  const auto their_presets = store::read_cmake_presets(relocation.counterpart(source));
  Strings arguments{"-G", cache["CMAKE_GENERATOR"].value};
  for (const auto& [name, entry] : cache) {
    // The commands tell of an entry that a fresh configuration did not reach.
    if (entry.is_internal() || defaults.contains(name) ||
        (!settings.contains(name) && ours.contains(name) && ours.at(name) != theirs[name]))
      continue;
    require_same_presets(our_presets, their_presets, name, entry.value);
    auto value = entry.value;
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
  return arguments;
}

}  // namespace gpubench::pairing
