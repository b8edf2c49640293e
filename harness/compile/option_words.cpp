#include "compile/option_words.hpp"

namespace gpubench::compile {
namespace {

Strings expanded(const Strings& typed, const fs::path& folder, int depth) {
  constexpr int max_depth = 16;
  Strings words;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    auto files = typed[i].starts_with('@') ? Strings{typed[i].substr(1)} : Strings{};
    if (const auto listed = value_of(typed, i, {"--options-file", "-optf"}))
      files = split(*listed, ',');
    if (files.empty()) words.push_back(typed[i]);
    for (const auto& file : files) {
      if (depth == max_depth) throw InputError("the response file " + file + " includes itself");
      append(words, expanded(shell_words(read_bytes(folder / file)), folder, depth + 1));
    }
  }
  return words;
}

}  // namespace

Strings shell_words(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool separates = quote == '\0' && (c == ' ' || c == '\t' || c == '\n' || c == '\r');
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (separates) continue;
    if (c == '\\' && i + 1 < line.size() &&
        (quote == '\0' || (quote == '"' && mentions(R"("\$`)", line.substr(i + 1, 1))))) {
      words.back() += line[++i];
    } else if (c == quote || (quote == '\0' && (c == '"' || c == '\''))) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

Strings with_response_files(const Strings& words, const fs::path& folder) {
  return expanded(words, folder, 0);
}

std::optional<std::string> value_of(const Strings& words, std::size_t& i, const Strings& options) {
  static const Strings joining{"-I",      "-D",         "-U",  "-L",  "-isystem",
                               "-iquote", "-idirafter", "-MF", "-MT", "-MQ"};
  const auto& word = words[i];
  for (const auto& option : options) {
    if (word == option) return i + 1 < words.size() ? words[++i] : "";
    if (word.starts_with(option + "=")) return word.substr(option.size() + 1);
    if (contains(joining, option) && word.starts_with(option)) return word.substr(option.size());
  }
  return std::nullopt;
}

bool skip_dependency_option(const Strings& words, std::size_t& i) {
  static const Strings alone{"-MD",
                             "-MMD",
                             "-MP",
                             "-MG",
                             "--generate-dependencies-with-compile",
                             "--generate-nonsystem-dependencies-with-compile",
                             "--generate-dependency-targets"};
  return contains(alone, words[i]) || words[i].starts_with("-Wp,-MD,") ||
         words[i].starts_with("-Wp,-MMD,") ||
         value_of(words, i,
                  {"-MF", "-MT", "-MQ", "--dependency-output", "--dependency-target-name"});
}

Strings possible_paths(const Strings& words) {
  Strings paths;
  const auto add = [&](std::string text) {
    std::size_t at = 0;
    if (auto joined = value_of({text}, at, {"-I", "-L", "-isystem", "-iquote", "-idirafter"}))
      text = *joined;
    if (text.starts_with('@')) text.erase(0, 1);
    if (!text.empty() && !text.starts_with('-')) add_unique(paths, text);
  };
  for (const auto& word : words) {
    add(word);
    for (const auto& piece : split(replace_all(word, "=", ","), ',')) add(piece);
  }
  return paths;
}

}  // namespace gpubench::compile
