#include "support/repo_box.hpp"

// The other side of a pair is really the other code.

namespace gpubench::test {

TEST_CASE("paths into today's tree lead to the old side's own files") {
  SlowedRepo("source = '{env.WORKSPACE}/include/wait.hpp'").pair().exits(1);
  SlowedRepo("source = 'lib.cpp'\nflags = '-I{env.WORKSPACE}/include'").pair().exits(1);
  SlowedRepo(
      "source = 'api.hpp'\nlink = 'libwait.so'\nbuild = 'c++ -shared -fPIC -I$WORKSPACE/include "
      "lib.cpp -o libwait.so'")
      .pair()
      .exits(1);
  const SlowedRepo box("source = 'lib.cpp'\ncompile_commands = '{env.OUTSIDE}'");
  box.outside.write(
      "compile_commands.json",
      replace_all(
          R"([{"directory": "/", "file": "@lib.cpp", "command": "c++ -I@include -c @lib.cpp"}])",
          "@", box.path().string()));
  box.pair().exits(1);
}

TEST_CASE("a link in the tree leads where the old side's own link does") {
  RepoBox box;
  box.environment["WORKSPACE"] = box.path();
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\ncall = 'wait()'\nsource = "
                          "'{env.WORKSPACE}/chosen/wait.hpp'\n");
  box.write("fast/wait.hpp", waiter("50"));
  box.write("slow/wait.hpp", waiter("250"));
  for (const char* target : {"fast", "slow"}) {
    fs::remove(box.path("chosen"));
    fs::create_directory_symlink(target, box.path("chosen"));
    box.commit();
  }
  box.host({"run", "s.toml", "--against", "HEAD~1"}).exits(1);
}

TEST_CASE("a build script that finds the current sources by itself is refused") {
  for (const bool through_link : {false, true}) {
    const RepoBox box;
    box.write(
        "s.toml",
        std::string(steady_defaults) +
            "[[bench]]\nname = 'b'\ncall = 'wait()'\nsource = 'made.cpp'\nbuild = 'sh make.sh'\n");
    box.write(".gitignore", ".cache\nmade.cpp\n");
    fs::create_symlink(box.path("wait.in"), box.path("link"));
    box.write("make.sh",
              "cat " + (through_link ? "link" : box.path("wait.in").string()) + " > made.cpp");
    box.write("wait.in", waiter("50"));
    box.commit();
    box.write("wait.in", waiter("250"));
    CHECK_HAS(box.host({"run", "s.toml", "--against", "HEAD"}).exits(2).err,
              "which belongs to the current revision");
  }
}

TEST_CASE("so is one that the environment leads to what the current build has installed") {
  for (const auto& [variable, command] :
       {std::pair{"CPATH", "cp include/wait.hpp stage; c++ -shared -fPIC lib.cpp -o libwait.so"},
        {"LIBRARY_PATH",
         "c++ -c -fPIC -Iinclude lib.cpp -o stage/lib.o; ar r stage/libinner.a stage/lib.o; "
         "c++ -shared -Wl,--whole-archive -linner -Wl,--no-whole-archive -o libwait.so"}}) {
    SlowedRepo box("source = 'api.hpp'\nlink = 'libwait.so'\nbuild = 'sh stage.sh'");
    box.write("stage.sh", std::string("mkdir -p stage; ") + command);
    box.commit();
    box.in_shell("git clone -q . old").exits(0);
    box.write("include/wait.hpp", waiter("1250"));
    box.environment[variable] = box.path("stage");
    CHECK_HAS(box.host({"run", "s.toml", "--against", "HEAD"}).exits(2).err,
              "which belongs to the current revision");
    CHECK_HAS(box.host({"run", "s.toml", "--against", "old"}).exits(2).err,
              "which belongs to the current revision");
    CHECK(!fs::exists(box.path("old/libwait.so")));
  }
}

TEST_CASE("so is one that finds an install of the current code outside the tree") {
  for (const bool is_named : {false, true}) {
    for (const std::string inputs : {"lib.cpp", "-Wl,--whole-archive -lk -Wl,--no-whole-archive"}) {
      SlowedRepo box("source = 'api.hpp'\nlink = 'libwait.so'\nbuild = 'sh bench.sh" +
                     std::string(is_named ? " -I$OUTSIDE/include -L$OUTSIDE/lib'" : "'"));
      box.write("bench.sh",
                "c++ -shared -fPIC -I$OUTSIDE/include -L$OUTSIDE/lib " + inputs + " -o libwait.so");
      box.commit();
      box.write("include/wait.hpp", waiter("1250"));
      box.in_shell(
             "cp -r include $OUTSIDE; mkdir $OUTSIDE/lib; c++ -c -fPIC -Iinclude lib.cpp -o "
             "$OUTSIDE/lib.o; ar rc $OUTSIDE/lib/libk.a $OUTSIDE/lib.o")
          .exits(0);
      if (!is_named) box.environment["PKG_CONFIG_PATH"] = box.outside.path("lib/pkgconfig");
      CHECK_HAS(
          box.host({"run", "s.toml", "--against", "HEAD"}).exits(2).err,
          inputs == "lib.cpp" ? "include/wait.hpp, which belongs" : "lib/libk.a, which belongs");
    }
  }
}

TEST_CASE("an installed dependency whose sources the tree brings is shared") {
  const SlowedRepo box(
      "source = 'api.hpp'\nlink = 'libwait.so'\n"
      "build = 'c++ -shared -fPIC -Iinclude lib.cpp -L$OUTSIDE/lib -ldep -o libwait.so'");
  box.write("third_party/dep.cpp", "void theirs() {}\n");
  box.commit();
  box.write("include/wait.hpp", waiter("1250"));
  box.commit();
  box.in_shell(
         "mkdir $OUTSIDE/lib; c++ -c third_party/dep.cpp -o $OUTSIDE/dep.o; ar rc "
         "$OUTSIDE/lib/libdep.a $OUTSIDE/dep.o")
      .exits(0);
  box.pair().exits(1);
}

TEST_CASE("so is an install of what has not changed, or of what the tree has only now taken in") {
  const SlowedRepo box(
      "source = 'api.hpp'\nlink = 'libwait.so'\nbuild = 'c++ -shared -fPIC -I$OUTSIDE/include "
      "lib.cpp -L$OUTSIDE/lib -ltiny -o libwait.so'");
  box.outside.write("include/dep.cuh", "// A header of others.\n");
  box.write("libs/tiny.cpp", "void tiny() {}\n");
  box.write("lib.cpp", "#include <dep.cuh>\n" + waiter("50"));
  box.commit();
  box.in_shell(
         "mkdir $OUTSIDE/lib; c++ -c libs/tiny.cpp -o $OUTSIDE/tiny.o; ar rc "
         "$OUTSIDE/lib/libtiny.a $OUTSIDE/tiny.o")
      .exits(0);
  box.write("lib.cpp", "#include <dep.cuh>\n" + waiter("250"));
  box.write("third_party/dep.cuh", box.outside.read("include/dep.cuh"));
  box.commit();
  box.pair().exits(1);
}

TEST_CASE("an unchanged wrapper of the compiler still finds its untracked tools") {
  SlowedRepo box("source = 'lib.cpp'\ninclude = 'include'");
  box.environment["CXX"] = box.path("cxx");
  fs::permissions(box.write("cxx", "#!/bin/sh\nexec $(dirname $0)/c++ \"$@\"\n"),
                  fs::perms::owner_all);
  box.commit();
  box.write("include/wait.hpp", waiter("1250"));
  box.commit();
  box.in_shell("ln -s $(command -v c++) c++").exits(0);
  box.pair().exits(1);
}

TEST_CASE("each side is compiled by its own version of a compiler's wrapper") {
  SlowedRepo box("source = 'lib.cpp'");
  box.write("lib.cpp", waiter("WAIT"));
  box.environment["CXX"] = box.path("cxx");
  for (const std::string microseconds : {"50", "250"}) {
    fs::permissions(box.write("cxx", "#!/bin/sh\nexec c++ -DWAIT=" + microseconds + " \"$@\"\n"),
                    fs::perms::owner_all);
    box.commit();
  }
  box.pair().exits(1);
}

TEST_CASE("an old side that would compile or link today's code is refused") {
  SlowedRepo searched("source = 'lib.cpp'");
  const auto compiler = searched.outside.write(
      "compiler", "#!/bin/sh\nexec c++ -I" + searched.path("include").string() + " \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  searched.environment["CXX"] = compiler;
  CHECK_HAS(searched.pair().exits(2).err, "include/wait.hpp, which is one of the current sources");

  const SlowedRepo installed("source = 'lib.cpp'\ninclude = '{env.OUTSIDE}'");
  installed.outside.write("wait.hpp", installed.read("include/wait.hpp"));
  CHECK_HAS(installed.pair().exits(2).err, "is a copy of one of the current sources");

  const SlowedRepo bundled("source = '{env.OUTSIDE}/all.hpp'");
  bundled.outside.write("all.hpp", "// generated\n" + bundled.read("include/wait.hpp"));
  CHECK_HAS(bundled.pair().exits(2).err, "holds a copy of one of the current sources");

  const SlowedRepo linked("source = 'api.hpp'\nlink = '{env.OUTSIDE}/libwait.so'");
  linked.in_shell("sh make.sh").exits(0);
  CHECK_HAS(linked.pair().exits(2).err, "holds the functions of the current sources");

  const SlowedRepo built(
      "source = 'lib.cpp'\ninclude = 'include'\nlink = '{env.OUTSIDE}/libmade.so'");
  built
      .in_shell(
          "cd $OUTSIDE; echo 'void made() {}' | c++ -shared -x c++ - -o libmade.so; echo "
          "HOME:INTERNAL=$(cd $WORKSPACE; pwd -P) >CMakeCache.txt")
      .exits(0);
  CHECK_HAS(built.pair().exits(2).err, "was built from the current tree");
}

TEST_CASE("the old side's build never runs where it would write over today's") {
  for (const char* link :
       {"link = '{env.OUTSIDE}/libwait.so'", "link = 'wait'\nflags = '-L{env.OUTSIDE}'"}) {
    const SlowedRepo box(std::string("source = 'api.hpp'\nbuild = 'sh make.sh'\n") + link);
    box.in_shell("sh make.sh").exits(0);
    const auto todays = box.outside.read("libwait.so");
    CHECK_HAS(box.pair().exits(2).err, "Each revision needs its own");
    CHECK(box.outside.read("libwait.so") == todays);
  }
}

TEST_CASE("a third party's library and data are shared") {
  const SlowedRepo box(
      "source = 'lib.cpp'\ninclude = ['include', '{env.OUTSIDE}']\nbuild = 'date >$OUTSIDE/log'\n"
      "link = '{env.OUTSIDE}/libother.so'\nsetup = '''\n#include "
      "<other.hpp>\nother();'''\nbuffers.x = { type = 'u8', file = '{env.OUTSIDE}/data' }");
  box.outside.write("data", "abc");
  box.outside.write("other.hpp", "void other();");
  box.outside.write("lib.cpp", "void other() {}");
  box.outside.in_shell("c++ -shared -fPIC lib.cpp -o libother.so").exits(0);
  box.pair().exits(1);
}

TEST_CASE("so is a tool that was unpacked in the current tree") {
  const SlowedRepo box("source = 'lib.cpp'\ninclude = 'include'\nbuild = 'sh use.sh'");
  box.write("use.sh", "cat " + box.path("tools/libtool.so").string());
  box.commit();
  box.write("include/wait.hpp", waiter("1250"));
  box.in_shell("mkdir tools; echo 'void tool() {}' | c++ -shared -x c++ - -o tools/libtool.so")
      .exits(0);
  box.host({"run", "s.toml", "--against", "HEAD"}).exits(1);
}

TEST_CASE("today's own folder is no other side, whatever it is called") {
  const RepoBox box;
  box.write("specs/s.toml", box.read("s.toml"));
  box.commit();
  box.git({"branch", "specs"});
  box.write("specs/s.toml", replace_all(box.read("s.toml"), "30us", "150us"));
  fs::create_directory_symlink(".", box.path("previous"));
  for (const char* folder : {".", "previous"})
    CHECK_HAS(box.host({"run", "specs", "--against", folder}).exits(2).err, "is the current tree");
  box.host({"run", "specs", "--against", "specs"}).exits(1);
  box.host({"run", "s.toml", "--against", ".", "--set", "other=150us"}).exits(1);
}

TEST_CASE("a commit may be compared with itself, and the run says so") {
  const SlowedRepo box("source = 'include/wait.hpp'");
  CHECK_HAS(box.host({"run", "s.toml", "--against", "HEAD"}).exits(0).err, "compared with itself");
  CHECK(!mentions(box.pair().exits(1).err, "compared with itself"));
}

TEST_CASE("a partial clone fetches the old side's files, or is refused") {
  const RepoBox origin;
  origin.git({"config", "uploadpack.allowFilter", "true"});
  origin.commit();
  origin.slow_down();
  origin.commit();
  const HostBox box;
  box.git({"clone", "-q", "--filter=blob:none", "file://" + origin.path().string(), "clone"});
  fs::rename(origin.path(".git"), origin.path("away"));
  CHECK_HAS(box.host({"run", "clone/s.toml", "--against", "HEAD~1"}).exits(2).err, "partial clone");
  fs::rename(origin.path("away"), origin.path(".git"));
  box.host({"run", "clone/s.toml", "--against", "HEAD~1"}).exits(1);
}

TEST_CASE("each side loads its own libraries, however they are named") {
  const std::string build =
      "source = 'api.hpp'\nbuild = 'c++ -shared -fPIC -Iinclude lib.cpp -o libwait.so'\n";
  const SlowedRepo flagged(
      build + "flags = ['-L{root}', '-Wl,--no-as-needed', '-lwait', '-Wl,-rpath,{root}']");
  CHECK(flagged.results({"run", "s.toml", "--device", "host", "--against", "HEAD~1"}, 1)
            .cases.at(0)
            .verdict.value()
            .change_pct > 200);
  const SlowedRepo opened(build + R"(setup = '''
#include <dlfcn.h>
auto* wait = reinterpret_cast<void (*)()>(dlsym(dlopen("./libwait.so", RTLD_NOW), "_Z4waitv"));''')");
  CHECK_HAS(opened.pair().exits(2).err, "loads libwait.so");
}

TEST_CASE("flags and headers that today's build system made are refused if their makers changed") {
  for (const char* changed :
       {"CMakeLists.txt", "made.h.in", "tile.txt", "make.py", "tuning.json", "notes.yml"}) {
    const SlowedRepo box(
        "source = 'lib.cpp'\ninclude = ['include', '{env.OUTSIDE}']\nflags = "
        "'-includemade.h'\ncompile_commands = '{env.OUTSIDE}'");
    box.write("CMakeLists.txt", R"(file(READ ${CMAKE_SOURCE_DIR}/tile.txt tile)
add_custom_command(OUTPUT made.h COMMAND python3 "${CMAKE_SOURCE_DIR}/make.py"
  DEPENDS tuning.json)
install(FILES notes.yml TYPE DOC)
)");
    box.commit();
    box.write("include/wait.hpp", waiter("1250"));
    box.commit();
    box.outside.write("made.h", "// generated\n");
    box.outside.write("compile_commands.json", R"([{"directory": "/", "file": ")" +
                                                   box.path("lib.cpp").string() +
                                                   R"(", "command": "c++ -O2"}])");
    box.write(changed, "new");
    box.git({"add", changed});
    box.pair().exits(std::string_view(changed) == "notes.yml" ? 1 : 2);
  }
}

}  // namespace gpubench::test
