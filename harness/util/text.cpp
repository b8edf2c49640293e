#include "util/text.hpp"

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

#include <algorithm>

namespace gpubench {
namespace {

bool is_continuation(char byte) { return boost::locale::utf::utf_traits<char>::is_trail(byte); }

/// Edits that turn one word into the other; swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d[i][j] = i + j;
        continue;
      }
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      d[i][j] = std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
      }
    }
  }
  return d[a.size()][b.size()];
}

/// The length of the well-formed, printable character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto* end = text.begin();
  // What is not UTF-8 decodes to a value beyond Unicode's.
  const auto code = boost::locale::utf::utf_traits<char>::decode(end, text.end());
  const bool is_control =
      (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
  return is_control || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF
             ? 0
             : static_cast<std::size_t>(end - text.begin());
}

}  // namespace

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string joined;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) joined += separator;
    joined += parts[i];
  }
  return joined;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (;;) {
    const auto end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  auto at = text.find(from);
  if (at == std::string::npos) return text;
  // Replacing in place would move the rest of the text each time.
  std::string result;
  std::size_t done = 0;
  for (; at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result.append(text, done);
}

std::string count_of(std::size_t count, std::string_view noun) {
  const bool sibilant = noun.ends_with('s') || noun.ends_with("ch");
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : sibilant ? "es" : "s");
}

bool glob_match(std::string_view pattern, std::string_view text) {
  std::size_t p = 0;
  std::size_t t = 0;
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      star = p++;
      resume = t;
    } else if (p < pattern.size() && pattern[p] == '?') {
      ++p;
      ++t;
      while (t < text.size() && is_continuation(text[t])) ++t;
    } else if (p < pattern.size() && pattern[p] == text[t]) {
      ++p;
      ++t;
    } else if (star != std::string_view::npos) {
      p = star + 1;
      t = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

bool passes_globs(const Strings& patterns, std::string_view text) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const auto& glob) { return glob_match(glob, text); });
}

std::string closest(std::string_view word, const Strings& candidates) {
  const std::string typed = lower(word);
  std::size_t best = std::clamp<std::size_t>((word.size() + 1) / 3, 1, 4) + 1;
  std::string match;
  for (const auto& candidate : candidates) {
    if (candidate.size() > word.size() + best || word.size() > candidate.size() + best) continue;
    const auto distance = edit_distance(typed, lower(candidate));
    if (distance < best && distance < std::max(word.size(), candidate.size())) {
      best = distance;
      match = candidate;
    }
  }
  return match;
}

std::string did_you_mean(std::string_view word, const Strings& candidates) {
  const auto match = closest(word, candidates);
  return match.empty() ? "" : fmt::format("; did you mean '{}'?", match);
}

std::string suggest_or_list(std::string_view word, const Strings& candidates) {
  auto hint = did_you_mean(word, candidates);
  if (!hint.empty() || candidates.empty()) return hint;
  return "; expected one of: " + join(candidates, ", ");
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const auto length = printable_length(text);
    if (length > 0) {
      clean += text.substr(0, length);
    } else if (text[0] != '\r') {
      clean += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return with_direction_marks_escaped(std::move(clean));
}

std::string with_direction_marks_escaped(std::string text) {
  if (text.find_first_of("\xE2\xD8") == std::string::npos) return text;
  text = replace_all(std::move(text), "\xD8\x9C", "\\u061c");
  for (const unsigned code : {0x200E, 0x200F, 0x2028, 0x2029, 0x202A, 0x202B, 0x202C, 0x202D,
                              0x202E, 0x2066, 0x2067, 0x2068, 0x2069}) {
    const std::string bytes{'\xE2', static_cast<char>(0x80 | (code >> 6 & 0x3F)),
                            static_cast<char>(0x80 | (code & 0x3F))};
    text = replace_all(std::move(text), bytes, fmt::format("\\u{:04x}", code));
  }
  return text;
}

std::size_t leading_space(std::string_view text) {
  for (const std::string_view space :
       {" ", "\t", "\n", "\r", "\u00A0", "\u2007", "\u2009", "\u202F"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::string clip(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  auto end = bytes - 3;
  while (end > 0 && is_continuation(text[end])) --end;
  return std::string(text.substr(0, end)) + "...";
}

std::size_t display_width(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace gpubench
