#include "pairing/setting_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "process/git.hpp"
#include "store/cmake_presets.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"

namespace gpubench::pairing {
namespace {

using NameTest = std::function<bool(const std::string&)>;
/// By variable, the values that one file gives with `-D`.
using Definitions = std::map<std::string, std::set<std::string>>;

bool leaves_the_code_alone(const std::string& name) {
  return std::ranges::any_of(
      std::array{"CMAKE_EXPORT_*", "CMAKE_INSTALL_*", "CMAKE_VERBOSE_*", "CMAKE_COLOR_*",
                 "CMAKE_MESSAGE_*", "CMAKE_*_LAUNCHER", "CMAKE_*_CLANG_TIDY", "CPACK_*", "*WERROR",
                 "*_AS_ERROR*", "*BUILD_TEST*", "*BUILD_EXAMPLES", "*BUILD_DOC*"},
      [&](const char* pattern) { return glob_match(pattern, name); });
}

bool is_named_in(const CmakeFiles& files, const std::string& name) {
  return std::ranges::any_of(files, [&](const auto& file) {
    return file.first.extension() != ".json" && mentions(file.second, name);
  });
}

std::string value_in(const CmakeCache& cache, const std::string& name) {
  return cache.contains(name) ? cache.at(name).value : "";
}

/// No preset may have changed the variable, and a new one that may have made the build folder must
/// give a value that an old one did.
void require_same_in_presets(store::CmakePresets ours, const store::CmakePresets& theirs,
                             const std::string& name, const std::string& value) {
  const auto given_by = [&](const auto& preset) {
    return preset.second.contains(name) ? preset.second.at(name) : "";
  };
  std::erase_if(ours, [&](const auto& preset) {
    const auto its = given_by(preset);
    const bool is_plain = its.starts_with('"') && its.find_first_of("$\\") == std::string::npos;
    return !theirs.contains(preset.first) && is_plain &&
           !mentions(value, its.substr(1, its.size() - 2));
  });
  const auto has_its_like = [&](const store::CmakePresets& others) {
    return [&](const auto& preset) {
      const auto same = others.find(preset.first);
      return same != others.end() ? given_by(*same) == given_by(preset)
                                  : given_by(preset).empty() ||
                                        std::ranges::count(others, given_by(preset), given_by) > 0;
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

void require_same_presets(const CmakeCache& cache, const Relocation& relocation,
                          const NameTest& matters) {
  const fs::path source = value_in(cache, "CMAKE_HOME_DIRECTORY");
  const auto ours = store::read_cmake_presets(source);
  const auto theirs = store::read_cmake_presets(relocation.counterpart(source));
  std::set<std::string> names;
  for (const auto* presets : {&ours, &theirs}) {
    for (const auto& [preset, variables] : *presets) {
      for (const auto& [name, value] : variables) names.insert(name);
    }
  }
  for (const auto& name : names) {
    if (matters(name)) require_same_in_presets(ours, theirs, name, value_in(cache, name));
  }
}

/// By file, for all of a tree but its CMake files and its documents.
std::map<fs::path, Definitions> definitions_in(const fs::path& tree) {
  std::map<fs::path, Definitions> files;
  const auto found = process::git(
      tree, {"grep", "--no-index", "--exclude-standard", "--no-color", "--no-line-number",
             "--no-column", "-zoIE", "-e", R"(-D *\w+(:\w+)?=("[^"]*"|'[^']*'|[^]"' ;,)]*))", "--",
             ":!*.md", ":!*.rst", ":!*.cmake", ":!*CMakeLists.txt"});
  for (const auto& line : split(found.output, '\n')) {
    const auto end_of_path = line.find('\0');
    if (end_of_path == std::string::npos) continue;
    const auto definition = line.substr(end_of_path + std::string_view("\0-D", 3).size());
    const auto name = trim(definition.substr(0, definition.find_first_of(":=")));
    auto value = definition.substr(definition.find('=') + 1);
    std::erase_if(value, [](char each) { return each == '"' || each == '\''; });
    files[line.substr(0, end_of_path)][name].insert(plain_value(value));
  }
  return files;
}

/// A script that gives another value than the cache has, as for a debug job, did not make it.
bool may_have_made(const CmakeCache& cache, const Definitions& script) {
  return std::ranges::all_of(script, [&](const auto& definition) {
    return !cache.contains(definition.first) ||
           std::ranges::any_of(definition.second, [&](const std::string& value) {
             return mentions(value, "$") || mentions(value, "/") ||
                    plain_value(value_in(cache, definition.first)).starts_with(value);
           });
  });
}

void require_same_scripts(const CmakeCache& cache, const Relocation& relocation,
                          const NameTest& matters) {
  if (find_program("git").empty()) return;
  auto ours = definitions_in(relocation.today);
  auto theirs = definitions_in(relocation.other);
  for (const auto& [path, script] : theirs) ours.try_emplace(path);
  for (const auto& [path, script] : ours) {
    if (!fs::exists(relocation.today / path) || !fs::exists(relocation.other / path) ||
        is_below(relocation.today / path, value_in(cache, "CMAKE_CACHEFILE_DIR")) ||
        !may_have_made(cache, script))
      continue;
    auto& was = theirs[path];
    for (const auto& [name, values] : script) was.try_emplace(name);
    for (const auto& [name, values] : was) {
      if ((script.contains(name) && script.at(name) == values) ||
          values.contains(plain_value(value_in(cache, name))) || !matters(name))
        continue;
      throw InputError(fmt::format(
          "{} gives CMake another {} in the baseline revision, which your build folder's settings "
          "would hide; leave out --build-dir, and give the bench a 'build' command that "
          "configures as that file does",
          path.string(), name));
    }
  }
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

}  // namespace

void require_same_setting_sources(const CmakeCache& cache, const Relocation& relocation,
                                  const CmakeFiles& ours, const CmakeFiles& theirs) {
  // A variable that only the current project knows does nothing in the baseline revision.
  const auto matters = [&](const std::string& name) {
    return !leaves_the_code_alone(name) &&
           (name.starts_with("CMAKE_") || is_named_in(theirs, name) ||
            (cache.contains(name) && !is_named_in(ours, name)));
  };
  require_same_presets(cache, relocation, matters);
  require_same_scripts(cache, relocation, matters);
  require_same_initial_cache(ours, theirs, cache);
}

}  // namespace gpubench::pairing
