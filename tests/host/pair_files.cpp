#include "support/repo_box.hpp"

// The files that the other side of a pair looks for are its own.

namespace gpubench::test {

TEST_CASE("a changed file that the code opens in the working directory is refused") {
  for (const std::string name : {"include/wait.hpp", "s.toml"}) {
    const SlowedRepo box(
        "source = 'lib.cpp'\ninclude = 'include'\nsetup = '''\n#include <cstdio>\n"
        "std::fclose(std::fopen(\"" +
        name + "\", \"r\"));'''");
    if (name == "s.toml") {
      box.pair().exits(1);
    } else {
      CHECK_HAS(box.pair().exits(2).err, "loads include/wait.hpp");
    }
  }
}

TEST_CASE("so is a file behind a link to a folder that has been repointed") {
  for (const std::string folder : {"v1", "v2"}) {
    const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
setup = '''
#include <cstdio>
std::fclose(std::fopen("current/n.txt", "r"));''')");
    box.in_shell("mkdir v1 v2; echo 1 >v1/n.txt; echo 2 >v2/n.txt; ln -s v1 current").exits(0);
    box.commit();
    box.write("include/wait.hpp", waiter("1250"));
    box.in_shell("ln -sfn " + folder + " current").exits(0);
    box.commit();
    const auto ran = box.pair().exits(folder == "v1" ? 1 : 2);
    CHECK_EQ(mentions(ran.err, "loads v2/n.txt"), folder == "v2");
  }
}

TEST_CASE("so is data that each revision's build writes differently") {
  const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
build = 'cksum include/wait.hpp >n.txt'
setup = '''
#include <cstdio>
std::fclose(std::fopen("n.txt", "r"));''')");
  CHECK_HAS(box.pair().exits(2).err, "loads n.txt");
}

TEST_CASE("so is device code that each revision's build writes, unless it is the same") {
  for (const std::string name : {"kernel.ptx", "same.ptx"}) {
    const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
build = 'cksum include/wait.hpp >kernel.ptx; cksum api.hpp >same.ptx'
setup = '''
#include <fstream>
std::ofstream(")" + name +
                         "\", std::ios::app) << '.';'''");
    const bool is_same = name == "same.ptx";
    CHECK_EQ(mentions(box.pair().exits(is_same ? 1 : 2).err, "loads " + name), !is_same);
  }
}

TEST_CASE("an old side that would go without a file that has been moved is refused") {
  for (const std::string start : {"", "../", "{root}/"}) {
    const SlowedRepo box(replace_all(R"(source = 'lib.cpp'
include = 'include'
setup = '''
#include <cstdlib>
#include <fstream>
if (!std::ifstream("@api.hpp")) std::abort();
const std::ifstream tuning("@data/tuning/fast.txt");''')",
                                     "@", start));
    box.write("data/tuning/fast.txt", "1");
    box.commit();
    box.git({"mv", "data/tuning", "data/tables"});
    box.write("include/wait.hpp", waiter("1250"));
    box.commit();
    const bool is_relative = start != "{root}/";
    const auto ran =
        box.in_shell(start == "../" ? R"(cd include && "$@")" : R"("$@")",
                     {"run", box.path("s.toml"), "--device", "host", "--against", "HEAD~1"});
    CHECK_EQ(mentions(ran.exits(is_relative ? 2 : 1).err, "data/tuning/fast.txt, which"),
             is_relative);
  }
}

TEST_CASE("but not one that goes on to find its own") {
  const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
setup = '''
#include <cstdlib>
#include <fstream>
if (!std::ifstream("n.txt") && !std::ifstream("{root}/n.txt") && !std::ifstream("m.txt")) std::abort();''')");
  box.write("n.txt", "1");
  box.commit();
  box.git({"mv", "n.txt", "m.txt"});
  box.write("include/wait.hpp", waiter("1250"));
  box.commit();
  box.pair().exits(1);
}

TEST_CASE(
    "an old side is refused if it would go without a plugin that is now built under another name") {
  const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
build = 'c++ -shared -fPIC -Iinclude lib.cpp -o libfast.so'
setup = '''
#include <dlfcn.h>
dlopen("./libfast.so", RTLD_NOW);''')");
  box.write("s.toml", replace_all(box.read("s.toml"), "-o libfast.so", "-o libquick.so"));
  CHECK_HAS(box.pair().exits(2).err, "opens libfast.so");
}

TEST_CASE("so it is if only the current tree has built a plugin that both would load") {
  for (const bool has_build : {false, true}) {
    const std::string command = "c++ -shared -fPIC -Iinclude lib.cpp -o libfast.so";
    const SlowedRepo box((has_build ? "build = '" + command + "'" : "") + R"(
source = 'lib.cpp'
include = 'include'
setup = '''
#include <dlfcn.h>
dlopen("{root}/libfast.so", RTLD_NOW);''')");
    box.in_shell(command).exits(0);
    CHECK_EQ(mentions(box.pair().exits(has_build ? 1 : 2).err, "libfast.so, which git ignores"),
             !has_build);
  }
}

TEST_CASE("a file that is gone is no obstacle if the old side only writes it, or never opens it") {
  const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
setup = '''
#include <filesystem>
#include <fstream>
if (std::filesystem::is_symlink("api.hpp")) std::ofstream("trace.csv") << "written";''')");
  box.write("trace.csv", "kept");
  box.write("notes/old.md", "");
  box.commit();
  box.in_shell("git clone -q . old; git rm -qr trace.csv notes").exits(0);
  box.write("include/wait.hpp", waiter("1250"));
  box.host({"run", "s.toml", "--against", "old"}).exits(1);
  CHECK_EQ(box.read("old/trace.csv"), "kept");
  // Only the untimed run sees links.
  CHECK(!fs::exists(box.path("trace.csv")));
}

TEST_CASE("the compiler's search paths lead to the old side's headers, also to one that is gone") {
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    SlowedRepo box("source = 'lib.cpp'");
    box.environment[variable] = box.path("include");
    box.pair().exits(1);

    box.write("lib.cpp", R"(#include <third_party/untracked.hpp>
#if __has_include(<fast.hpp>)
#include <fast.hpp>
#else
#include <wait.hpp>
#endif
)");
    box.write("include/fast.hpp", waiter("50"));
    box.commit();
    fs::remove(box.path("include/fast.hpp"));
    box.commit();
    box.write("include/third_party/untracked.hpp", "");
    box.pair().exits(1);
  }
}

}  // namespace gpubench::test
