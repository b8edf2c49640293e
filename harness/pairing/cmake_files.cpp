#include "pairing/cmake_files.hpp"

#include <algorithm>
#include <utility>

#include "compile/option_words.hpp"
#include "pairing/cmake_cache.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {
namespace {

/// The commands whose first line, in lower case, has `start` in it; each on one line.
Strings commands_in(const CmakeFiles& files, const Regex& start) {
  Strings commands;
  for (const auto& [path, text] : files) {
    std::string command;
    for (const auto& line : split(text, '\n')) {
      if (command.empty() && !start.is_in(lower(line.substr(0, 200)))) continue;
      command += trim(line) + " ";
      if (std::ranges::count(command, '(') <= std::ranges::count(command, ')'))
        commands.push_back(std::exchange(command, {}));
    }
  }
  return commands;
}

}  // namespace

std::set<fs::path> names_read_by(const CmakeFiles& files) {
  static const Regex reads(R"re(^\s*(include\s*\(|file\s*\(\s*(read|strings))\s*"?([^\s")]+))re");
  std::set<fs::path> names;
  for (const auto& [path, text] : files) {
    for (const auto& line : split(text, '\n')) {
      const auto start = lower(line.substr(0, 200));
      if (!mentions(start, "include") && !mentions(start, "file")) continue;
      if (const auto found = reads.search(start); !found.empty())
        names.insert(
            fs::path(line.substr(found[0].size() - found[3].size(), found[3].size())).filename());
    }
  }
  return names;
}

std::set<fs::path> names_in_commands_of(const CmakeFiles& files) {
  static const Regex start(R"(^\s*(add_custom_command|execute_process)\s*\()");
  std::set<fs::path> names;
  for (const auto& command : commands_in(files, start)) {
    for (const auto& word : compile::shell_words(command.substr(0, command.rfind(')'))))
      names.insert(fs::path(word).filename());
  }
  return names;
}

bool is_beside_the_sources(const fs::path& folder) {
  std::error_code ignored;
  const auto name = folder.filename().string();
  return (name.starts_with('.') && !mentions(lower(name), "cmake")) ||
         fs::exists(folder / "CMakeCache.txt", ignored);
}

CmakeFiles cmake_files_in(const fs::path& tree, const fs::path& other_tree) {
  CmakeFiles files;
  std::vector<fs::path> others;
  std::error_code ignored;
  for (fs::recursive_directory_iterator at(tree, fs::directory_options::skip_permission_denied,
                                           ignored);
       at != fs::end(at); at.increment(ignored)) {
    const auto& path = at->path();
    if (at->is_directory(ignored) && (is_beside_the_sources(path) || path == other_tree))
      at.disable_recursion_pending();
    if (path.filename() == "CMakeLists.txt" || path.filename() == "CMakePresets.json" ||
        path.extension() == ".cmake") {
      files[path.lexically_relative(tree)] = read_if_present(path);
    } else if (at->is_regular_file(ignored)) {
      others.push_back(path);
    }
  }
  const auto names = names_read_by(files);
  for (const auto& path : others) {
    if (names.contains(path.filename()))
      files[path.lexically_relative(tree)] = read_if_present(path);
  }
  return files;
}

CacheCommands cache_commands_in(const CmakeFiles& files) {
  static const Regex start(R"(^\s*(set|option|cmake_dependent_option)\s*\(\s*(\w*))");
  CacheCommands commands;
  for (const auto& command : commands_in(files, start)) {
    const auto name = split(trim(command.substr(command.find('(') + 1)), ' ')[0];
    if (!lower(command).starts_with("set") || mentions(command, " CACHE "))
      commands[name].insert(command);
  }
  return commands;
}

std::optional<std::string> literal_default(const std::set<std::string>& commands) {
  if (commands.size() != 1) return std::nullopt;
  const auto& command = *commands.begin();
  const auto inside = command.substr(0, command.rfind(')')).substr(command.find('(') + 1);
  auto words = compile::shell_words(inside);
  const bool is_set = lower(command).starts_with("set");
  if (words.size() == 2) words.emplace_back("OFF");
  if (words.size() < 3 || mentions(inside, "#") || (is_set && words[2] != "CACHE"))
    return std::nullopt;
  const auto& value = words[is_set ? 1 : 2];
  return mentions(value, "$") ? std::nullopt : std::optional(plain_value(value));
}

}  // namespace gpubench::pairing
