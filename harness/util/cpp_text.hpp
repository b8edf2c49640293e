#pragma once

#include "util/text.hpp"

namespace gpubench {

/// C++ as words, numbers, `::`, `<<<`, `>>>` and single marks, without comments, literals in quotes
/// or preprocessor lines. Good enough to find names; the compiler has the last word.
Strings cpp_tokens(std::string_view code);
/// Whether a token is an identifier.
bool is_identifier(std::string_view token);

/// The files that some C++ includes outside any `#if` but its include guard, each after its opening
/// `"` or `<`.
Strings plain_includes(std::string_view code);

/// What a source file is, by its name.
enum class SourceKind { cuda, cpp, header, prebuilt, other };
SourceKind kind_of_source(std::string_view path);

/// Whether a file is one that is compiled, and not included.
inline bool is_translation_unit(std::string_view path) {
  return kind_of_source(path) == SourceKind::cpp || path.ends_with(".cu");
}

/// A function's name up to its template arguments.
inline std::string without_template_arguments(const std::string& name) {
  return name.substr(0, name.find('<'));
}

}  // namespace gpubench
