#include "pairing/kept_defaults.hpp"

#include <fmt/core.h>

#include "pairing/build_settings.hpp"
#include "pairing/cmake_cache.hpp"
#include "pairing/cmake_files.hpp"
#include "process/git.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

/// Whether a script, a preset or a spec may give the value on purpose.
bool is_given_in(const fs::path& tree, const std::string& name, const std::string& value) {
  const auto setting = fmt::format(R"((-D *{0}(:\w+)?=|"{0}" *: *)["']?({1}|[${{]))",
                                   literal_pattern(name), literal_pattern(value));
  return !find_program("git").empty() &&
         process::git(tree, {"grep", "--no-index", "--exclude-standard", "-qIiE", "-e", setting,
                             "--", ":!*.md", ":!*.rst"})
             .ok();
}

}  // namespace

void require_todays_defaults(const fs::path& build_dir) {
  const auto notes = build_dir / "CMakeFiles/gpubench-defaults.txt";
  std::error_code ignored;
  if (fs::last_write_time(notes, ignored) >
      fs::last_write_time(build_dir / "CMakeFiles/cmake.check_cache", ignored))
    return;
  auto cache = cmake_cache_of(build_dir);
  const fs::path source = cache["CMAKE_HOME_DIRECTORY"].value;
  if (!fs::is_directory(source, ignored)) return;
  const auto tree = work_tree_of(source).empty() ? source : work_tree_of(source);
  const auto noted = split(read_if_present(notes), '\n');
  std::string text;
  for (const auto& [name, commands] : cache_commands_in(cmake_files_in(tree, {}))) {
    const auto usual = literal_default(commands);
    if (!usual || !cache.contains(name) || !may_change_speed(name, cache[name])) continue;
    const auto& value = cache[name].value;
    const auto line = fmt::format("{}={}", name, value);
    if (plain_value(value) == *usual) {
      text += line + "\n";
    } else if (contains(noted, line) && !is_given_in(tree, name, value)) {
      throw InputError(fmt::format(
          "the default of {0} is now '{1}', and the cache in {2} has kept the old one, '{3}', so "
          "that change is not built. Run `cmake -U {0} {2}` and build again, or delete {4} if you "
          "want the old value",
          name, *usual, display_path(build_dir), value, display_path(notes)));
    }
  }
  try {
    write_atomically(notes, text);
  } catch (const Error&) {
    // A folder that cannot be written to is not configured again either.
    return;
  }
}

}  // namespace gpubench::pairing
