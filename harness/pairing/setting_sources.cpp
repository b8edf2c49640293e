#include "pairing/setting_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "process/git.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

/// Narrower than `may_change_speed`, as a script that sets USE_CUDNN_BENCHMARK means it.
bool leaves_the_code_alone(const std::string& name) {
  static const Strings patterns = split(
      "CMAKE_CACHEFILE_DIR CMAKE_GENERATOR* CMAKE_BUILD_PARALLEL_LEVEL CMAKE_EXPORT_* "
      "CMAKE_INSTALL_* CMAKE_VERBOSE_* CMAKE_COLOR_* CMAKE_*MESSAGE* CMAKE_*_LAUNCHER "
      "CMAKE_*_CLANG_TIDY CMAKE_POLICY_VERSION_MINIMUM CPACK_* FETCHCONTENT_QUIET gpubench_DIR "
      "*WERROR *_AS_ERROR* *BUILD_TEST* *BUILD_BENCH* *BUILD_DOC* *_TESTS *_TESTING *_BENCHMARKS "
      "*_EXAMPLES *_DOCS",
      ' ');
  return std::ranges::any_of(patterns, [&](const auto& each) { return glob_match(each, name); });
}

bool is_named_in(const CmakeFiles& files, const std::string& name) {
  return std::ranges::any_of(files, [&](const auto& file) {
    return file.first.extension() != ".json" && mentions(file.second, name);
  });
}

/// A variable that only the current project knows does nothing in the baseline revision.
bool matters(const Configurations& sides, const std::string& name) {
  return !leaves_the_code_alone(name) &&
         (name.starts_with("CMAKE_") || is_named_in(sides.theirs, name) ||
          (sides.cache.contains(name) && !is_named_in(sides.ours, name)));
}

Strings flags_for_code(const std::string& text) {
  auto flags = split(text, ' ');
  std::erase_if(flags, [](const std::string& flag) {
    return flag.empty() || flag == "-pipe" || flag.starts_with("-fdiagnostics-") ||
           (flag.starts_with("-W") && !mentions(flag, ","));
  });
  return flags;
}

/// Whether a path, from whatever folder it was given in, may have become this one.
bool may_lead_to(const std::string& given, const std::string& cached) {
  std::string tail = "/";
  for (const auto& part : fs::path(given).lexically_normal().relative_path()) {
    if (!part.empty() && part != "." && part != "..") tail += part.string() + "/";
  }
  if (given.starts_with('/')) return cached + "/" == tail;
  return !given.empty() && cached.starts_with('/') && (cached + "/").ends_with(tail);
}

/// As `c++` and `g++` are. Two links to a wrapper such as ccache may stand for any two compilers.
bool is_same_compiler(const std::string& one, const std::string& other) {
  static const Regex compiler(R"(gcc|g\+\+|clang|nvcc)");
  const auto program = find_program(one);
  return !program.empty() && is_same_file(program, find_program(other)) &&
         compiler.is_in(resolved(program).filename().string());
}

/// Whether a cache has a value as it was given. CMake makes a path absolute.
bool is_cached_as(const std::string& name, const std::string& given, const std::string& cached) {
  if (mentions(name, "_FLAGS")) return flags_for_code(given) == flags_for_code(cached);
  if (name.ends_with("_COMPILER") && is_same_compiler(given, cached)) return true;
  return plain_value(given) == plain_value(cached) || may_lead_to(given, cached);
}

/// All that CMake is given goes into the cache, so a debug job or another project's build shows.
bool may_have_made(const CmakeCache& cache, const Definitions& given) {
  return std::ranges::all_of(given, [&](const auto& definition) {
    const auto& [name, value] = definition;
    if (!cache.contains(name)) return leaves_the_code_alone(name);
    return mentions(value, "$") || is_cached_as(name, value, cache.at(name).value);
  });
}

/// What the baseline revision has for a variable that it is not given; "$" if it works that out.
std::string their_default(const Configurations& sides, const std::string& name) {
  if (const auto found = sides.their_commands.find(name); found != sides.their_commands.end())
    return literal_default(found->second).value_or("$");
  for (const auto& [variable, program] : {std::pair{"CMAKE_C_COMPILER", "cc"},
                                          {"CMAKE_CXX_COMPILER", "c++"},
                                          {"CMAKE_CUDA_COMPILER", "nvcc"}}) {
    if (name == variable) return find_program(program);
  }
  return name == "BUILD_SHARED_LIBS" ? "OFF" : "";
}

/// A variable that differs between two sets of definitions, and that the baseline revision would
/// not get as it was; empty if there is none.
std::string hidden_change(const Configurations& sides, const Definitions& was,
                          const Definitions& now) {
  auto all = was;
  all.merge(Definitions(now));
  for (const auto& [name, value] : all) {
    if ((was.contains(name) && now.contains(name) && now.at(name) == value) ||
        !matters(sides, name))
      continue;
    const auto usual = their_default(sides, name);
    const auto under = [&, &variable = name](const Definitions& given) {
      return given.contains(variable) ? given.at(variable) : usual;
    };
    if (!is_cached_as(name, under(was), under(sides.copied))) return name;
  }
  return {};
}

[[noreturn]] void refuse_hidden(const fs::path& file, const std::string& name) {
  throw InputError(fmt::format(
      "{} sets {} differently than the baseline revision does, which your build folder's settings "
      "would hide; leave out --build-dir, and give the bench a 'build' command that configures as "
      "that file does",
      file.string(), name));
}

/// The user may have overridden some of a preset's variables, so each changed one counts by itself.
void require_same_variables(const Configurations& sides, const Definitions& was,
                            const Definitions& now) {
  for (const auto& [name, value] : now) {
    const Definitions alone{{name, value}};
    const auto before = was.contains(name) ? Definitions{{name, was.at(name)}} : Definitions{};
    if (may_have_made(sides.cache, alone) && !hidden_change(sides, before, alone).empty())
      refuse_hidden("CMakePresets.json", name);
  }
}

/// A new preset may have taken the place of any old one.
void require_same_presets(const Configurations& sides, const store::CmakePresets& ours,
                          const store::CmakePresets& theirs) {
  for (const auto& [preset, now] : ours) {
    if (theirs.contains(preset)) require_same_variables(sides, theirs.at(preset), now);
    if (!may_have_made(sides.cache, now)) continue;
    std::set<std::string> changes;
    for (const auto& [old_preset, was] : theirs) {
      if (old_preset == preset || !theirs.contains(preset))
        changes.insert(hidden_change(sides, was, now));
    }
    if (!changes.empty() && !changes.contains(""))
      refuse_hidden("CMakePresets.json", *changes.begin());
  }
}

/// Other jobs may do as they like if that of the benchmarks is as it was, and accounts for the
/// cache.
void drop_other_jobs(const CmakeCache& cache, std::vector<CmakeCall>& ours,
                     std::vector<CmakeCall>& theirs) {
  const auto accounts_for_it = [&](const CmakeCall& now) {
    return now.is_whole && now.is_for_benchmarks && may_have_made(cache, now.definitions) &&
           std::ranges::any_of(theirs, [&](const CmakeCall& was) {
             return was.is_for_benchmarks && was.definitions == now.definitions;
           });
  };
  if (std::ranges::none_of(ours, accounts_for_it)) return;
  for (auto* calls : {&ours, &theirs})
    std::erase_if(*calls, std::not_fn(&CmakeCall::is_for_benchmarks));
}

/// A further command, an argument of a wrapper or a variable of the environment adds to a call that
/// is as it was. A script that git does not track is the user's own, and no part of the change.
void require_no_added_setting(const Configurations& sides, const fs::path& tree,
                              const std::vector<CmakeCall>& ours,
                              const std::vector<CmakeCall>& theirs) {
  const auto agrees = [&](const CmakeCall& call) {
    return may_have_made(sides.cache, call.definitions);
  };
  if (std::ranges::none_of(theirs, [&](const auto& was) { return was.is_whole && agrees(was); }))
    return;
  std::set<std::string> given_before;
  for (const auto& was : theirs | std::views::filter(agrees)) {
    for (const auto& [name, value] : was.definitions) given_before.insert(name);
  }
  for (const auto& now : ours | std::views::filter(agrees)) {
    if (std::ranges::count(theirs, now.definitions, &CmakeCall::definitions) > 0) continue;
    auto added = now.definitions;
    std::erase_if(added, [&](const auto& each) { return given_before.contains(each.first); });
    const auto name = hidden_change(sides, {}, added);
    if (name.empty()) continue;
    const auto untracked = process::git(tree, {"ls-files", "--others", "--", now.file});
    if (!untracked.ok() || untracked.output.empty()) refuse_hidden(now.file, name);
  }
}

/// A call may move to another file, and a job may be added or removed. But one that is new may have
/// taken the place of any that is gone, and the benchmarks may have turned to one that was there.
void require_same_calls(const Configurations& sides, const fs::path& tree,
                        std::vector<CmakeCall> ours, std::vector<CmakeCall> gone) {
  drop_other_jobs(sides.cache, ours, gone);
  require_no_added_setting(sides, tree, ours, gone);
  std::vector<std::pair<CmakeCall, bool>> agreeing;
  for (const auto& call : ours) {
    const auto twin = std::ranges::find(gone, call.definitions, &CmakeCall::definitions);
    if (may_have_made(sides.cache, call.definitions))
      agreeing.emplace_back(call, twin == gone.end());
    // Another job may have taken over the benchmarks' command, and theirs may have changed.
    if (twin != gone.end() && (call.is_for_benchmarks || !twin->is_for_benchmarks))
      gone.erase(twin);
  }
  for (const auto& [now, is_new] : agreeing) {
    const auto is_shared = [&](const auto& each) { return now.definitions.contains(each.first); };
    for (const auto& was : gone) {
      const bool is_alike =
          (was.is_whole && now.is_whole) || std::ranges::any_of(was.definitions, is_shared);
      const bool may_replace = is_new || (was.is_for_benchmarks && !now.is_for_benchmarks);
      if (!is_alike || !may_replace) continue;
      if (const auto name = hidden_change(sides, was.definitions, now.definitions); !name.empty())
        refuse_hidden(now.file, name);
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
    const auto included = names_read_by(ours);
    const auto is_a_setting = [&](const auto& entry) {
      return entry.second.value.ends_with(path.filename().string());
    };
    if (commands.empty() || commands == cache_commands_in({{path, theirs.at(path)}}) ||
        path.stem().string().starts_with("Find") || !std::ranges::all_of(commands, took_effect) ||
        included.contains(path.filename()) || included.contains(path.stem()) ||
        std::ranges::any_of(cache, is_a_setting))
      continue;
    throw InputError(fmt::format(
        "your build folder has the settings of {}, as from cmake -C, and they would hide how that "
        "file differs in the baseline revision; include() it from CMakeLists.txt, or leave out "
        "--build-dir and give the bench a 'build' command",
        path.string()));
  }
}

}  // namespace

void require_same_setting_sources(const Configurations& sides, const Relocation& relocation) {
  const fs::path source = sides.cache.at("CMAKE_HOME_DIRECTORY").value;
  const auto our_presets = store::read_cmake_presets(source);
  const auto their_presets = store::read_cmake_presets(relocation.counterpart(source));
  require_same_presets(sides, our_presets, their_presets);
  require_same_calls(sides, relocation.today, cmake_calls_in(relocation.today, our_presets),
                     cmake_calls_in(relocation.other, their_presets));
  require_same_initial_cache(sides.ours, sides.theirs, sides.cache);
}

}  // namespace gpubench::pairing
