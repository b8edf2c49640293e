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

/// A repository whose `wait.hpp` got five times slower in its last commit, and a folder outside it.
struct SlowedRepo : RepoBox {
  explicit SlowedRepo(const std::string& keys) {
    environment["OUTSIDE"] = outside.path();
    environment["WORKSPACE"] = path();
    write("s.toml",
          std::string(steady_defaults) + "[[bench]]\nname = 'b'\ncall = 'wait()'\n" + keys + "\n");
    write("api.hpp", "void wait();\n");
    write("lib.cpp", "#include <wait.hpp>\n");
    write("make.sh", R"(c++ -s -shared -fPIC -Iinclude lib.cpp -o "$OUTSIDE/libwait.so")");
    for (const char* microseconds : {"50", "250"}) {
      write("include/wait.hpp", waiter(microseconds));
      commit();
    }
  }

  Ran pair() const { return host({"run", "s.toml", "--against", "HEAD~1"}); }

  Sandbox outside;
};

}  // namespace gpubench::test
