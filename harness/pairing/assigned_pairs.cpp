#include "pairing/assigned_pairs.hpp"

#include <algorithm>

namespace gpubench::pairing {

std::multimap<std::string, std::string> pairs_in(const std::string& text, const Regex& pattern,
                                                 const Strings& signs) {
  std::multimap<std::string, std::string> pairs;
  for (const auto& line : split(text, '\n')) {
    if (std::ranges::none_of(signs, [&](const auto& sign) { return mentions(line, sign); }))
      continue;
    for (auto match = pattern.search(split(line.substr(0, 500), '#')[0]); !match.empty();
         match = pattern.search(match[3]))
      pairs.emplace(match[1], match[2]);
  }
  return pairs;
}

}  // namespace gpubench::pairing
