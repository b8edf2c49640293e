#pragma once

#include "support/host_spec.hpp"

namespace gpubench::test {

/// A `HostBox` that is a git work tree.
struct RepoBox : HostBox {
  RepoBox() {
    git({"init", "-q"});
    write(".gitignore", ".cache\nbaselines\n*.so\n");
  }

  void commit() const {
    git({"add", "."});
    git({"commit", "-qm", "work"});
  }

  void slow_down() const { write("s.toml", replace_all(read("s.toml"), "30us", "150us")); }
};

/// C++ for a function `wait`, which takes this long.
inline std::string waiter(const std::string& microseconds) {
  return "#include <chrono>\nvoid wait() { using C = std::chrono::steady_clock; for (auto end = "
         "C::now() + std::chrono::microseconds(" +
         microseconds + "); C::now() < end;) {} }\n";
}

}  // namespace gpubench::test
