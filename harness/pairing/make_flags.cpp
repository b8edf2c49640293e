#include "pairing/make_flags.hpp"

#include <algorithm>
#include <cctype>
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

/// By variable, its assignments, each with the conditions under which it is made.
std::map<std::string, Strings> assignments_in(const std::string& makefile) {
  static const Regex assignment(R"(^ *(?:export +|override +)?(\w+)\s*[:+?]?=)");
  std::map<std::string, Strings> all;
  Strings conditions;
  for (const auto& whole : split(replace_all(makefile, "\\\n", " "), '\n')) {
    const auto line = split(whole, '#')[0];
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

std::string flags_of_makefile(const std::string& text) {
  static const Regex for_all(R"(^(C|CXX|CPP|NV|NVCC|CU|CUDA|OPT)_?FLAGS$)");
  const auto all = assignments_in(text);
  Strings variables;
  for (const auto& [variable, lines] : all) {
    if (for_all.is_in(variable)) variables.push_back(variable);
  }
  return join(values_of(variables, all), "\n");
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

std::string code_flags_in(const fs::path& file) {
  return (file.extension() == ".py" ? flags_of_setup : flags_of_makefile)(read_if_present(file));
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
