#pragma once

#include <map>

#include "util/files.hpp"

namespace gpubench::pairing {

struct CacheEntry {
  std::string type;
  std::string value;

  /// Whether it is CMake's own record, which no user sets.
  bool is_internal() const { return type == "INTERNAL" || type == "STATIC"; }
};

using CmakeCache = std::map<std::string, CacheEntry>;

/// Empty if CMake did not make the folder.
CmakeCache cmake_cache_of(const fs::path& build_dir);

/// The argument of `cmake` that sets an entry.
std::string definition_of(const std::string& name, const CacheEntry& entry);

/// A value, with one spelling each for true and false.
std::string plain_value(const std::string& value);

}  // namespace gpubench::pairing
