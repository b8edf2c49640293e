#include "pairing/cmake_cache.hpp"

#include "util/text.hpp"

namespace gpubench::pairing {

CmakeCache cmake_cache_of(const fs::path& build_dir) {
  CmakeCache entries;
  for (const auto& line : split(read_if_present(build_dir / "CMakeCache.txt"), '\n')) {
    const auto equals = line.find('=');
    const auto colon = line.rfind(':', equals);
    if (equals == std::string::npos || colon == std::string::npos || line[0] == '#' ||
        line[0] == '/')
      continue;
    entries[replace_all(line.substr(0, colon), "\"", "")] = {
        line.substr(colon + 1, equals - colon - 1), line.substr(equals + 1)};
  }
  return entries;
}

std::string definition_of(const std::string& name, const CacheEntry& entry) {
  return "-D" + name + ":" + entry.type + "=" + entry.value;
}

std::string plain_value(const std::string& value) {
  if (contains(Strings{"on", "true", "yes", "y", "1"}, lower(value))) return "ON";
  return contains(Strings{"off", "false", "no", "n", "0"}, lower(value)) ? "OFF" : value;
}

}  // namespace gpubench::pairing
