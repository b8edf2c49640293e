#pragma once

#include <memory>
#include <string>

#include "util/text.hpp"

namespace gpubench {

/// `std::regex`, in one place, as each unit that uses it takes seconds longer to compile.
class Regex {
 public:
  /// Throws an `InputError` that says what is wrong with the pattern.
  explicit Regex(const std::string& pattern);

  /// The first match and its groups; empty if there is none.
  Strings search(const std::string& text) const;
  bool is_in(const std::string& text) const { return !search(text).empty(); }

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// The pattern that matches just this text.
std::string literal_pattern(const std::string& text);

}  // namespace gpubench
