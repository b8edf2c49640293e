#include "util/regex.hpp"

#include <regex>

#include "util/error.hpp"

namespace gpubench {

struct Regex::Compiled {
  std::regex pattern;
};

Regex::Regex(const std::string& pattern) {
  try {
    compiled_ = std::make_shared<Compiled>(Compiled{std::regex(pattern)});
  } catch (const std::regex_error& error) {
    throw InputError(error.what());
  }
}

Strings Regex::search(const std::string& text) const {
  std::smatch match;
  if (!std::regex_search(text, match, compiled_->pattern)) return {};
  return {match.begin(), match.end()};
}

std::string literal_pattern(const std::string& text) {
  std::string pattern;
  for (const char c : text) {
    if (mentions(R"(.[\()*+?{|^$)", {&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace gpubench
