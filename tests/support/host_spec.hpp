#pragma once

#include "support/sandbox.hpp"

namespace gpubench::test {

/// Samples this short are rarely interrupted, and the gate is this wide, so that a busy machine
/// cannot change a verdict.
inline constexpr const char* steady_defaults =
    "[defaults]\nchunk = 1\nsamples = 41\ngate.time = '50%'\n";

/// A sandbox that sees no GPU, with `s.toml`: two benches that spin for `ns` and `other` ns.
struct HostBox : Sandbox {
  HostBox() {
    environment["CUDA_VISIBLE_DEVICES"] = "";
    write("s.toml", std::string(steady_defaults) + R"(
[[bench]]
name = "a"
kernel = "builtin:spin"
params = { ns = "20us" }

[[bench]]
name = "b"
kernel = "builtin:spin"
params = { ns = "other", other = "30us" }
)");
  }

  /// Runs on the host device.
  Ran host(Strings arguments) const {
    append(arguments, {"--device", "host"});
    return run(arguments);
  }
};

}  // namespace gpubench::test
