#include "util/cpp_text.hpp"

#include <algorithm>
#include <filesystem>

namespace gpubench {
namespace {

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/// The length of text up to and including the first `end` that no backslash hides.
std::size_t length_until(std::string_view code, char end) {
  std::size_t at = 1;
  while (at < code.size() && code[at] != end && code[at] != '\n') at += code[at] == '\\' ? 2 : 1;
  return std::min(at + 1, code.size());
}

/// The length of what starts the code and is no token; 0 if a token starts it.
std::size_t skipped_length(std::string_view code) {
  if (code.starts_with("//") || code[0] == '#') return length_until(code, '\n');
  if (code.starts_with("/*")) return std::min(code.find("*/", 2), code.size() - 2) + 2;
  if (code[0] == '"' || code[0] == '\'') return length_until(code, code[0]);
  return code[0] >= 0 && code[0] <= ' ' ? 1 : 0;
}

}  // namespace

Strings cpp_tokens(std::string_view code) {
  Strings tokens;
  while (!code.empty()) {
    auto length = skipped_length(code);
    if (length == 0) {
      const auto belongs = [is_number = code[0] >= '0' && code[0] <= '9'](char c) {
        return is_word_character(c) || (is_number && c == '\'');
      };
      length = static_cast<std::size_t>(std::ranges::find_if_not(code, belongs) - code.begin());
      if (length == 0)
        length = code.starts_with("<<<") || code.starts_with(">>>") ? 3
                 : code.starts_with("::")                           ? 2
                                                                    : 1;
      tokens.emplace_back(code.substr(0, length));
    }
    code.remove_prefix(length);
  }
  return tokens;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && (token[0] < '0' || token[0] > '9') &&
         std::ranges::all_of(token, is_word_character);
}

Strings plain_includes(std::string_view code) {
  Strings includes;
  std::string guard;
  std::size_t directives = 0;
  int depth = 0;
  while (!code.empty()) {
    const auto length = std::max<std::size_t>(skipped_length(code), 1);
    const auto line = code[0] == '#' ? trim(code.substr(1, length - 1)) : "";
    code.remove_prefix(length);
    const auto words = cpp_tokens(line);
    if (words.empty() || words[0] == "pragma") continue;
    const auto subject = words.size() > 1 ? words[1] : "";
    if (++directives == 1 && words[0] == "ifndef") guard = subject;
    if (words[0].starts_with("if")) ++depth;
    if (words[0] == "endif" || (directives == 2 && words[0] == "define" && subject == guard))
      depth = std::max(depth - 1, 0);
    const auto start = line.find_first_of("\"<");
    if (words[0] == "include" && depth == 0 && start != std::string::npos)
      includes.push_back(line.substr(start, line.find_first_of("\">", start + 1) - start));
  }
  return includes;
}

SourceKind kind_of_source(std::string_view path) {
  const auto extension = lower(std::filesystem::path(path).extension().string());
  if (extension == ".cu" || extension == ".cuh") return SourceKind::cuda;
  if (contains(Strings{".cpp", ".cc", ".cxx", ".c"}, extension)) return SourceKind::cpp;
  if (contains(Strings{".h", ".hpp", ".hh", ".hxx", ".inl"}, extension)) return SourceKind::header;
  return contains(Strings{".cubin", ".ptx", ".fatbin"}, extension) ? SourceKind::prebuilt
                                                                   : SourceKind::other;
}

}  // namespace gpubench
