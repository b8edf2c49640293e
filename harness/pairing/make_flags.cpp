#include "pairing/make_flags.hpp"

#include <algorithm>
#include <map>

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

std::string flags_of_makefile(const std::string& text) {
  static const Regex for_all(R"(^(C|CXX|CPP|NV|NVCC|CU|CUDA|OPT)_?FLAGS$)");
  auto unread = assignments_in(text);
  Strings open;
  for (const auto& [variable, lines] : unread) {
    if (for_all.is_in(variable)) open.push_back(variable);
  }
  Strings found;
  while (!open.empty()) {
    const auto entry = unread.extract(open.back());
    open.pop_back();
    for (const auto& line : entry ? entry.mapped() : Strings{}) {
      found.push_back(line);
      append(open, cpp_tokens(line));
    }
  }
  return join(found, "\n");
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

}  // namespace gpubench::pairing
