#include "pairing/make_flags.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <set>

#include "util/cpp_text.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

Strings words_but_warnings(const std::string& line) {
  auto words = split(replace_all(line, "\t", " "), ' ');
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || word.starts_with("-W") || word.starts_with("-I") || word == "-MMD" ||
           word == "-MP";
  });
  return words;
}

/// With continued lines joined, and without comments.
Strings lines_of_makefile(const std::string& makefile) {
  auto lines = split(replace_all(makefile, "\\\n", " "), '\n');
  for (auto& line : lines) line = split(line, '#')[0];
  return lines;
}

/// By variable, its assignments, each with the conditions under which it is made.
std::map<std::string, Strings> assignments_in(const std::string& makefile) {
  static const Regex assignment(R"(^ *(?:export +|override +)?(\w+)\s*[:+?]?=)");
  std::map<std::string, Strings> all;
  Strings conditions;
  for (const auto& line : lines_of_makefile(makefile)) {
    const auto first = split(trim(line), ' ')[0];
    if (contains(Strings{"ifeq", "ifneq", "ifdef", "ifndef"}, first)) conditions.push_back(line);
    if (first == "endif" && !conditions.empty()) conditions.pop_back();
    const auto match = assignment.search(line.substr(0, 200));
    if (match.empty()) continue;
    if (auto words = words_but_warnings(line.substr(match[0].size())); !words.empty()) {
      append(words, conditions);
      all[match[1]].push_back(join(words, " "));
    }
  }
  return all;
}

/// The assignments of some variables, and of all that they refer to.
Strings values_of(Strings open, std::map<std::string, Strings> unread) {
  Strings found;
  while (!open.empty()) {
    const auto entry = unread.extract(open.back());
    open.pop_back();
    for (const auto& line : entry ? entry.mapped() : Strings{}) {
      found.push_back(line);
      append(open, cpp_tokens(line));
    }
  }
  return found;
}

/// The words of a line, and those of the variables that it refers to.
Strings expanded_words(const std::string& line, const std::map<std::string, Strings>& variables) {
  auto words = words_but_warnings(line);
  Strings named;
  for (const auto& word : words) {
    if (mentions(word, "$")) append(named, cpp_tokens(replace_all(word, "/", " ")));
  }
  for (const auto& value : values_of(named, variables)) append(words, words_but_warnings(value));
  return words;
}

/// Whether a rule makes a binary, or an object of one of its units.
bool is_rule_for(const Strings& targets, const Strings& prerequisites, const fs::path& binary,
                 const std::set<fs::path>& units) {
  // A folder may be a variable, and is then anything.
  const auto matches = [](const std::string& word, const fs::path& file) {
    const auto folder_end = word.find('/', word.rfind('$'));
    const auto rest = folder_end == std::string::npos ? word : word.substr(folder_end + 1);
    return glob_match("*/" + replace_all(rest, "%", "*"), file.string());
  };
  return std::ranges::any_of(targets, [&](const fs::path& target) {
    const bool is_pattern = mentions(target.string(), "%");
    if (!is_pattern && target.filename() == binary.filename()) return true;
    if (target.extension() != ".o" && !matches(target.filename(), binary)) return false;
    return std::ranges::any_of(units, [&](const fs::path& unit) {
      return is_pattern ? std::ranges::any_of(prerequisites,
                                              [&](const auto& word) { return matches(word, unit); })
                        : target.stem() == unit.stem() || target.stem() == unit.filename();
    });
  });
}

bool is_code_flag(const std::string& word) {
  static const Regex flag(
      R"(^(\w+\+?=)?["']?(-O|-G\b|-[DU].|-[fm]\w\w|--?(use_fast_math|maxrregcount|arch=)|(arch|code)=))");
  return flag.is_in(word.substr(0, 200));
}

/// Those in the recipes and the target-specific variables of such rules, and those that the default
/// goal hands down.
Strings flags_of_rules(const std::string& text, const std::map<std::string, Strings>& variables,
                       const fs::path& folder, const fs::path& binary,
                       const std::set<fs::path>& units) {
  static const Regex sets_flags(R"(FLAGS\s*[:+]?=)");
  Strings flags;
  std::string goal;
  bool is_own = false;
  bool is_goal = false;
  for (const auto& line : lines_of_makefile(text)) {
    const auto colon = line.starts_with('\t') ? std::string::npos : line.find(':');
    if (colon != std::string::npos && line.find('=') > colon + 1) {
      auto targets = expanded_words(line.substr(0, colon), variables);
      // Objects in a folder that has never been made are those of another variant.
      std::erase_if(targets, [&](const fs::path& target) {
        return target.extension() == ".o" && !mentions(target.string(), "$") &&
               !fs::exists(folder / target.parent_path());
      });
      if (goal.empty() && !targets.empty() && !mentions(targets[0], ".")) goal = targets[0];
      is_goal = contains(targets, goal) || contains(targets, std::string("all"));
      is_own = is_rule_for(targets, words_but_warnings(line.substr(colon + 1)), binary, units);
    } else if (!line.starts_with('\t')) {
      continue;
    }
    const bool hands_down = is_goal && sets_flags.is_in(line.substr(0, 1000));
    if (!is_own && !hands_down) continue;
    for (const auto& word : expanded_words(line, variables)) {
      if (!is_code_flag(word)) continue;
      flags.push_back(word);
      append(flags, values_of(cpp_tokens(word.substr(word.find('-') + 1)), variables));
    }
  }
  return flags;
}

std::string flags_of_makefile(const std::string& text, const fs::path& folder,
                              const fs::path& binary, const std::set<fs::path>& units) {
  static const Regex for_all(R"(^(C|CXX|CPP|NV|NVCC|CU|CUDA|OPT)_?FLAGS$)");
  const auto all = assignments_in(text);
  Strings variables;
  for (const auto& [variable, lines] : all) {
    if (for_all.is_in(variable)) variables.push_back(variable);
  }
  auto flags = values_of(variables, all);
  // A recipe may be split or repeated with no effect on the code.
  const auto own = flags_of_rules(text, all, folder, binary, units);
  std::ranges::copy(std::set(own.begin(), own.end()), std::back_inserter(flags));
  return join(flags, "\n");
}

/// The words of a makefile, where a file's stem is one. C++ would take `src/*.cu` for a comment.
std::set<std::string> names_in(const std::string& text) {
  std::set<std::string> names;
  for (const auto& whole : split(text, '\n')) {
    auto line = split(whole, '#')[0];
    std::ranges::replace_if(
        line, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; }, ' ');
    for (auto& name : split(line, ' ')) names.insert(std::move(name));
  }
  return names;
}

std::string flags_of_setup(const std::string& text) {
  static const Regex flag(R"(["']-(O|G|D|f|m|-use_fast_math|maxrregcount)|define_macros)");
  if (text.find("Extension(") != text.rfind("Extension(")) return {};
  auto lines = split(text, '\n');
  std::erase_if(lines, [](const auto& line) { return !flag.is_in(line.substr(0, 1000)); });
  return join(lines, "\n");
}

}  // namespace

std::string code_flags_in(const fs::path& file, const fs::path& binary,
                          const std::set<fs::path>& units) {
  const auto text = read_if_present(file);
  return file.extension() == ".py" ? flags_of_setup(text)
                                   : flags_of_makefile(text, file.parent_path(), binary, units);
}

std::string code_flags_of_command(const Strings& command) {
  auto words = words_but_warnings(replace_all(join(command, " "), "\n", " "));
  std::erase_if(words, std::not_fn(is_code_flag));
  return join(words, " ");
}

Strings included_makefiles(const std::string& makefile) {
  Strings names;
  for (const auto& line : lines_of_makefile(makefile)) {
    const auto words = words_but_warnings(line);
    if (!words.empty() && contains(Strings{"include", "-include", "sinclude"}, words[0]))
      names.insert(names.end(), words.begin() + 1, words.end());
  }
  return names;
}

std::string choice_of_sources(const std::string& makefiles, const Strings& stems) {
  const auto names = names_in(makefiles);
  // A source that is merely added changes nothing, whether the list is written out or found.
  const bool finds_them =
      names.contains("wildcard") || names.contains("find") || names.contains("glob");
  Strings choice;
  for (const auto& stem : stems) {
    if (names.contains(stem) == finds_them) choice.push_back(stem);
  }
  const auto all = assignments_in(makefiles);
  Strings switches;
  for (const auto& [variable, lines] : all) {
    for (const auto& line : lines) {
      const auto is_named = [own = names_in(line)](const auto& stem) { return own.contains(stem); };
      if (const auto condition = line.find(" if");
          condition != std::string::npos && std::ranges::any_of(stems, is_named))
        append(switches, cpp_tokens(line.substr(condition)));
    }
  }
  append(choice, values_of(switches, all));
  return join(choice, "\n");
}

}  // namespace gpubench::pairing
