#pragma once

#include "kinds/registry.hpp"
#include "spec/load.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {

inline const DeviceInfo hopper{
    .cc = 90, .sm_count = 132, .l2_bytes = 50 << 20, .memory_bytes = 80LL << 30};

/// The cases of a spec named `s.toml`.
inline std::vector<Case> load_spec(const std::string& text, spec::Options options = {},
                                   const DeviceInfo* device = &hopper) {
  const Sandbox box;
  append(options.kinds, kinds::all_kinds());
  options.paths = {box.write("s.toml", text)};
  return spec::load(options, device).suites.at(0).cases;
}

inline std::string ids_of(const std::vector<Case>& cases) {
  Strings ids;
  for (const auto& each : cases) ids.push_back(each.id);
  return join(ids, " ");
}

/// A bench named `b` that runs the empty kernel, with further keys.
inline std::string empty_bench(const std::string& keys) {
  return "[[bench]]\nname = 'b'\nkernel = 'builtin:empty'\n" + keys + "\n";
}

}  // namespace gpubench::test
