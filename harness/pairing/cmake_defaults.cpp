#include "pairing/cmake_defaults.hpp"

#include <algorithm>

#include "compile/digest.hpp"
#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::pairing {
namespace {

constexpr int most_trials = 4;
constexpr std::uintmax_t most_copied_bytes = 1 << 20;

/// Configuring may write among the sources, so it gets its own. Large files are only linked.
void copy_sources(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(from, ignored)) {
    const auto copy = to / entry.path().filename();
    if (entry.is_symlink(ignored)) {
      fs::copy_symlink(entry, copy, ignored);
    } else if (entry.is_directory(ignored) && !is_beside_the_sources(entry) &&
               !is_below(to, entry)) {
      copy_sources(entry, copy);
    } else if (entry.is_regular_file(ignored) && entry.file_size(ignored) <= most_copied_bytes) {
      fs::copy_file(entry, copy, ignored);
    } else {
      fs::create_symlink(entry, copy, ignored);
    }
  }
}

/// What the user has surely given, or what a project needs before it can be configured at all.
bool is_given(const std::string& name, const CacheEntry& entry) {
  return entry.type == "UNINITIALIZED" ||
         contains(Strings{"CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH", "CMAKE_MAKE_PROGRAM"},
                  name) ||
         glob_match("CMAKE_*_COMPILER", name);
}

EntryOrigins try_defaults(CmakeCache actual, const fs::path& tree, const CmakeFiles& files,
                          const fs::path& home) {
  const TemporaryFolder scratch(home);
  const auto sources = resolved(scratch.path()) / "sources";
  const auto trial = resolved(scratch.path()) / "build";
  copy_sources(tree, sources);
  const auto build = actual["CMAKE_CACHEFILE_DIR"].value;
  const auto in_copy = [&](const std::string& value) {
    return mentions(value + "/", build + "/") ? value
                                              : replace_all(value, tree.string(), sources.string());
  };
  const Strings command{
      "cmake",
      "-G",
      actual["CMAKE_GENERATOR"].value,
      "-S",
      sources / resolved(actual["CMAKE_HOME_DIRECTORY"].value).lexically_relative(tree),
      "-B",
      trial};
  std::erase_if(actual, [](const auto& each) { return each.second.is_internal(); });
  EntryOrigins found;
  for (const auto& [name, entry] : actual) {
    if (is_given(name, entry)) found.settings.insert(name);
  }
  /// Notes the defaults, and returns the entries that come out otherwise than in the user's build.
  const auto try_settings = [&](EntryOrigins& origins) {
    auto words = command;
    for (const auto& name : origins.settings)
      words.push_back(definition_of(name, {actual[name].type, in_copy(actual[name].value)}));
    fs::remove_all(trial);
    process::run({words, scratch.path()}, 3600 * second);
    origins.defaults.clear();
    Strings different;
    for (const auto& [name, entry] : cmake_cache_of(trial)) {
      if (!actual.contains(name) || origins.settings.contains(name) ||
          mentions(entry.value, trial.string()))
        continue;
      if (entry.value == in_copy(actual[name].value)) {
        origins.defaults.insert(name);
      } else {
        different.push_back(name);
      }
    }
    return different;
  };
  // A setting can bring further entries about, or change their defaults.
  Strings doubtful;
  for (int trials = 0; trials < most_trials; ++trials) {
    const auto different = try_settings(found);
    if (different.empty()) break;
    found.settings.insert(different.begin(), different.end());
    if (different.size() > 1) append(doubtful, different);
  }
  // Of those that were found together, one may only follow from another, as from the build type.
  for (const auto& name : doubtful) {
    const auto names_it = [&](const auto& file) { return mentions(file.second, name); };
    if (name == "CMAKE_BUILD_TYPE" || std::ranges::none_of(files, names_it)) continue;
    auto without = found;
    without.settings.erase(name);
    if (try_settings(without).empty() && without.defaults.contains(name)) found = without;
  }
  return found;
}

}  // namespace

EntryOrigins origins_of_entries(const fs::path& build_dir, const fs::path& tree,
                                const CmakeFiles& files) {
  Strings parts{read_if_present(build_dir / "CMakeCache.txt")};
  for (const auto& [path, text] : files) append(parts, {path, text});
  // Under CTest, each test asks again.
  const auto known = cache_folder() / "cmake-origins" / compile::digest_all(parts);
  if (!fs::exists(known)) {
    ensure_writable(known);
    const auto found =
        try_defaults(cmake_cache_of(build_dir), resolved(tree), files, known.parent_path());
    std::string text;
    for (const auto& name : found.defaults) text += "default " + name + "\n";
    for (const auto& name : found.settings) text += "setting " + name + "\n";
    write_atomically(known, text);
  }
  EntryOrigins found;
  for (const auto& line : split(trim(read_if_present(known)), '\n'))
    (line.starts_with("default") ? found.defaults : found.settings)
        .insert(line.substr(line.find(' ') + 1));
  return found;
}

}  // namespace gpubench::pairing
