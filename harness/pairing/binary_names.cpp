#include "pairing/binary_names.hpp"

#include <algorithm>

#include "compile/signature.hpp"
#include "process/command.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::pairing {
namespace {

/// The symbols of a table that have one of some types, which are nm's letters.
Strings symbols_in(const fs::path& binary, const char* table, std::string_view types) {
  Strings symbols;
  if (find_program("nm").empty()) return symbols;
  const auto listed =
      process::run({{"nm", "--defined-only", "--portability", table, binary}}, 600 * second);
  for (const auto& line : split(listed.output, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() >= 2 && words[1].size() == 1 && mentions(types, words[1]))
      symbols.push_back(words[0]);
  }
  return symbols;
}

std::set<std::string> functions_in(const fs::path& binary, const char* table,
                                   std::string_view types = "T") {
  std::set<std::string> names;
  for (const auto& symbol : symbols_in(binary, table, types)) {
    const auto name =
        split(without_template_arguments(compile::demangle(split(symbol, '@')[0]).name), ':')
            .back();
    if (is_identifier(name) && !name.starts_with('_') && name != "main") names.insert(name);
  }
  return names;
}

}  // namespace

bool is_binary(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>") ||
         bytes.starts_with("!<thin>");
}

std::set<std::string> compiled_files(const fs::path& binary) {
  const std::string end(1, '\0');
  return source_names_in(join(symbols_in(binary, "-a", "a"), end) + end);
}

std::set<std::string> source_names_in(std::string_view bytes) {
  constexpr std::string_view by_nvcc = ".cudafe1";
  std::set<std::string> names;
  for (const std::string extension : {".cpp", ".cc", ".cxx", ".cu", ".c"}) {
    const auto ending = extension + '\0';
    for (auto at = bytes.find(ending); at != std::string_view::npos;
         at = bytes.find(ending, at + 1)) {
      const auto start = bytes.find_last_of(std::string_view("/\0", 2), at) + 1;
      std::string stem(bytes.substr(start, std::min<std::size_t>(at - start, 255)));
      // A string table keeps a name only once, also where it is the end of a longer one.
      stem = replace_all(stem, "_GLOBAL__sub_I_", "");
      // nvcc compiles k.cu as tmpxft_00001234_00000000-6_k.cudafe1.cpp.
      if (stem.ends_with(by_nvcc)) {
        stem.resize(stem.size() - by_nvcc.size());
        names.insert(split(stem.substr(stem.find('_', stem.find('-') + 1) + 1), '.')[0] + ".cu");
      } else if (!stem.starts_with("crt") && !stem.starts_with("tmpxft") &&
                 stem == printable(stem)) {
        names.insert(stem + extension);
      }
    }
  }
  return names;
}

std::set<std::string> exported_functions(const fs::path& library) {
  const bool is_shared = library.extension() != ".a" && library.extension() != ".o";
  return functions_in(library, is_shared ? "-D" : "-g");
}

std::set<std::string> global_functions(const fs::path& binary) {
  auto names = functions_in(binary, "-g");
  names.merge(exported_functions(binary));
  return names;
}

std::set<std::string> all_functions(const fs::path& binary) {
  return functions_in(binary, "-a", "Tt");
}

std::set<std::string> defined_functions(std::string_view code) {
  static const Strings before_a_body{"{", "const", "noexcept", "try"};
  const auto tokens = cpp_tokens(code);
  std::set<std::string> names;
  std::vector<std::size_t> open;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "(") open.push_back(i);
    if (tokens[i] != ")" || open.empty()) continue;
    if (contains(before_a_body, tokens[i + 1])) names.insert(tokens[open.back() - 1]);
    open.pop_back();
  }
  return names;
}

}  // namespace gpubench::pairing
