#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpubench {

using Strings = std::vector<std::string>;

/// Whether a range holds a value.
template <class Range, class T>
bool contains(const Range& range, const T& value) {
  for (const auto& item : range) {
    if (item == value) return true;
  }
  return false;
}

/// Appends a value unless it is there already.
template <class T>
void add_unique(std::vector<T>& list, const T& value) {
  if (!contains(list, value)) list.push_back(value);
}

/// Appends one list to another.
template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// Whether `part` occurs in `text`.
bool mentions(std::string_view text, std::string_view part);
/// The parts with a separator between them.
std::string join(const Strings& parts, std::string_view separator);
/// The pieces between separators, empty ones included.
Strings split(std::string_view text, char separator);
/// The text without white space at its ends.
std::string trim(std::string_view text);
/// The text with ASCII letters in lower case.
std::string lower(std::string_view text);
/// The text with each `from` replaced.
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// "1 case", "2 cases", "2 passes".
std::string count_of(std::size_t count, std::string_view noun);
/// Matches a pattern in which only `*` and `?` are special.
bool glob_match(std::string_view pattern, std::string_view text);
/// Whether any of the patterns matches, or there are none.
bool passes_globs(const Strings& patterns, std::string_view text);
/// The candidate that `word` is most likely a misspelling of, or an empty string.
std::string closest(std::string_view word, const Strings& candidates);
/// "; did you mean 'x'?" if a candidate is close, else an empty string.
std::string did_you_mean(std::string_view word, const Strings& candidates);
/// As `did_you_mean`, but lists the candidates when none is close.
std::string suggest_or_list(std::string_view word, const Strings& candidates);
/// The word as a POSIX shell needs it typed.
std::string shell_quote(std::string_view word);
/// The text with `\uXXXX` for each character that reorders or breaks the text around it.
std::string with_direction_marks_escaped(std::string text);

/// The length of the white space that starts a text; a no-break or thin space counts.
std::size_t leading_space(std::string_view text);

/// Valid UTF-8 with no control characters but newline and tab.
std::string printable(std::string_view text);
/// The text, or as much of it as fits with "..." in so many bytes.
std::string clip(std::string_view text, std::size_t bytes);
/// The number of code points.
std::size_t display_width(std::string_view text);

}  // namespace gpubench
