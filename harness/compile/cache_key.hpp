#pragma once

#include <map>

#include "util/text.hpp"

namespace gpubench::compile {

struct Unit;

/// Hashes all that decides a build and is known before it runs.
class CacheKeys {
 public:
  std::string key_of(const Unit& unit);

 private:
  /// The programs that really compile, behind any wrapper or link, with the flags that it adds.
  const std::string& identity_of(const Strings& probe);

  std::map<Strings, std::string> identities_;
};

}  // namespace gpubench::compile
