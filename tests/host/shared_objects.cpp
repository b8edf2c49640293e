#include "support/repo_box.hpp"

// The revisions of a pair never share the object files of the project's own code.

namespace gpubench::test {
namespace {

/// A Makefile with its objects in `$OBJECTS`, whose `wait.hpp` has become five times slower since
/// the last commit. With a `prefix` of "@" it prints nothing.
struct MadeRepo : RepoBox {
  explicit MadeRepo(const std::string& prefix, const std::string& objects = {}) {
    environment["OBJECTS"] = objects.empty() ? outside.path().string() : objects;
    write("s.toml", std::string(steady_defaults) +
                        "[[bench]]\nname = 'b'\ncall = 'wait()'\nsource = 'api.hpp'\n"
                        "link = 'libwait.so'\nbuild = 'make'\n");
    write(".gitignore", ".cache\n*.so\n*.o\nold\n");
    write("api.hpp", "void wait();\n");
    write("lib.cpp", "#include \"wait.hpp\"\n");
    write("Makefile", replace_all("libwait.so: $(OBJECTS)/lib.o\n\t>c++ -shared $^ -o $@\n"
                                  "$(OBJECTS)/lib.o: lib.cpp wait.hpp\n\t>c++ -fPIC -c $< -o $@\n",
                                  ">", prefix));
    write("wait.hpp", waiter("50"));
    commit();
    write("wait.hpp", waiter("250"));
  }

  Ran pair(const std::string& revision = "HEAD") const {
    return host({"run", "s.toml", "--against", revision});
  }

  Sandbox outside;
};

}  // namespace

TEST_CASE("objects that the current build has left outside the tree are refused") {
  CHECK_HAS(MadeRepo("").pair().exits(2).err, "lib.o, which the current one has written");
}

TEST_CASE("so are those of a build that prints nothing") {
  const MadeRepo box("@");
  CHECK_HAS(box.pair().exits(2).err, "without compiling, although wait.hpp has changed");
  box.git({"checkout", "-q", "wait.hpp"});
  box.write("lib.cpp", waiter("250"));
  CHECK_HAS(box.pair().exits(2).err, "without compiling, although lib.cpp has changed");
}

TEST_CASE("a folder that was refused for them does not pass at the second try") {
  const MadeRepo box("@");
  box.in_shell("git clone -q . old").exits(0);
  for (int i = 0; i < 2; ++i) CHECK_HAS(box.pair("old").exits(2).err, "its own object files");
}

TEST_CASE("objects that the baseline revision has written over are built again") {
  const MadeRepo box("");
  box.in_shell("touch -d '2 hours ago' *pp; make; touch -d '1 hour ago' *.so $OBJECTS/*").exits(0);
  const auto todays = box.read("libwait.so");
  box.pair().exits(1);
  box.in_shell("make").exits(0);
  CHECK(box.read("libwait.so") == todays);
}

TEST_CASE("a build may give the same library from objects of its own") {
  const MadeRepo box("@", ".");
  box.pair().exits(1);
  box.write("wait.hpp", waiter("50") + "// Only a comment has changed.\n");
  box.pair().exits(0);
  box.in_shell("git clone -q . old && make -C old lib.o").exits(0);
  box.pair("old").exits(0);
}

TEST_CASE("a changed source must be compiled, though others are") {
  const MadeRepo box("@");
  box.write("other.cpp", "void other() {}");
  box.write("Makefile", replace_all(box.read("Makefile"), "libwait.so:", "libwait.so: other.o"));
  box.commit();
  box.write("lib.cpp", waiter("1250"));
  CHECK_HAS(box.pair().exits(2).err, "without compiling, although lib.cpp has changed");
}

TEST_CASE("also if the library is stripped, and names its sources only in messages") {
  const MadeRepo box("@");
  const std::string name = "const char* NAME = __FILE__;\n";
  box.write("other.cpp", replace_all(name, "NAME", "other"));
  box.write("Makefile", replace_all(replace_all(box.read("Makefile"), "-shared", "-s -shared"),
                                    "libwait.so:", "CXXFLAGS = -fPIC\nlibwait.so: other.o"));
  box.commit();
  box.write("lib.cpp", name + waiter("1250"));
  CHECK_HAS(box.pair().exits(2).err, "without compiling, although lib.cpp has changed");
}

TEST_CASE("also if it goes into a program, which exports nothing") {
  const MadeRepo box("@");
  box.write("s.toml", "[[bench]]\nname = 'b'\ngbench = ['./bench']\nbuild = 'make bench'\n");
  box.write("bench.cpp", "void wait();\nint main() { wait(); }\n");
  box.write("Makefile",
            box.read("Makefile") + "bench: bench.cpp $(OBJECTS)/lib.o\n\t@c++ $^ -o $@\n");
  box.commit();
  box.write("lib.cpp", waiter("1250"));
  CHECK_HAS(box.pair().exits(2).err, "without compiling, although lib.cpp has changed");
}

TEST_CASE("but not a namesake of a third party's file") {
  const MadeRepo box("@", ".");
  box.outside.write("util.cpp", "void theirs() {}");
  box.outside.in_shell("c++ -fPIC -c util.cpp").exits(0);
  box.write("Makefile",
            box.read("Makefile") + "libwait.so: " + box.outside.path("util.o").string());
  box.write("tests/util.cpp", "void ours() {}");
  box.commit();
  box.write("tests/util.cpp", "void ours() { return; }");
  box.pair().exits(0);
}

TEST_CASE("a path that a recursive make prints is not taken for one of the current tree") {
  const MadeRepo box("", ".");
  box.write("Makefile", box.read("Makefile") + "\t@echo ../lib.o\n");
  box.git({"commit", "-qm", "print it", "Makefile"});
  box.in_shell("git clone -q . old").exits(0);
  box.pair("old").exits(1);
}

TEST_CASE("a third party's objects are shared, and keep their date") {
  MadeRepo box("", ".");
  box.environment["THEIRS"] = box.outside.path("other.o");
  box.outside.write("other.cpp", "void other() {}");
  box.write("Makefile", box.read("Makefile") +
                            "libwait.so: $(THEIRS)\n$(THEIRS): $(THEIRS:.o=.cpp)\n"
                            "\tc++ -fPIC -c $< -o $@\n");
  box.git({"commit", "-qm", "link it", "Makefile"});
  box.pair().exits(1);
  box.in_shell("make -q $THEIRS").exits(0);
}

}  // namespace gpubench::test
