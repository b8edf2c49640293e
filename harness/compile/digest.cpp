#include "compile/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace gpubench::compile {

std::string digest(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_all(const Strings& parts) {
  std::string digests;
  for (const auto& part : parts) digests += digest(part);
  return digest(digests);
}

}  // namespace gpubench::compile
