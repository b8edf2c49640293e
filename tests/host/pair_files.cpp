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

TEST_CASE(
    "so is a program or device code that each revision's build writes, unless it is the same") {
  for (const std::string name : {"kernel.ptx", "helper", "same.ptx"}) {
    const SlowedRepo box(R"(source = 'lib.cpp'
include = 'include'
build = '''c++ -shared -fPIC -Iinclude lib.cpp -o helper
cksum include/wait.hpp >kernel.ptx
cksum api.hpp >same.ptx'''
setup = '''
#include <cstdio>
std::fclose(std::fopen(")" +
                         name + "\", \"r\"));'''");
    const bool is_same = name == "same.ptx";
    CHECK_EQ(mentions(box.pair().exits(is_same ? 1 : 2).err, "loads " + name), !is_same);
  }
}

TEST_CASE("the old side finds a file that has been moved, and still shares untracked data") {
  for (const std::string up : {"", "../"}) {
    const RepoBox box;
    const Sandbox outside;
    const auto shared = fs::relative(outside.write("shared.txt", "1"), box.path());
    const std::string bench = R"([[bench]]
name = 'b'
source = 'wait.hpp'
call = 'for (int i = 0; i < (is_tuned ? 1 : 5); ++i) wait();'
setup = '''
#include <cstdlib>
#include <fstream>
if (!std::ifstream("@data/untracked.txt") || !std::ifstream("@SHARED")) std::abort();
const bool is_tuned = std::ifstream("@data/tuning/fast.txt").good();''')";
    box.write("s.toml", steady_defaults +
                            replace_all(replace_all(bench, "@", up), "SHARED", shared.string()));
    box.write("wait.hpp", waiter("50"));
    box.write("data/tuning/fast.txt", "1");
    box.write("below/README", "");
    box.commit();
    box.git({"mv", "data/tuning", "data/tables"});
    // On a busy machine, unchanged code that is slower is undecided.
    box.write("wait.hpp", waiter("51"));
    box.commit();
    box.write("data/untracked.txt", "1");
    box.in_shell(up.empty() ? R"("$@")" : R"(cd below && "$@")",
                 {"run", up + "s.toml", "--device", "host", "--against", "HEAD~1"})
        .exits(1);
    CHECK_EQ(box.read("data/untracked.txt"), "1");
  }
}

TEST_CASE("the old side loads its own plugin under the name that it had") {
  const RepoBox box;
  box.write("fast.cpp", waiter("50"));
  box.write("wait.hpp", waiter("250"));
  box.write("s.toml", std::string(steady_defaults) + R"([[bench]]
name = 'b'
source = 'wait.hpp'
build = 'c++ -shared -fPIC fast.cpp -o libfast.so'
call = 'chosen()'
setup = '''
#include <dlfcn.h>
void* plugin = dlopen("./libfast.so", RTLD_NOW);
void (*chosen)() = wait;
if (plugin) chosen = reinterpret_cast<void (*)()>(dlsym(plugin, "_Z4waitv"));''')");
  box.commit();
  box.write("s.toml", replace_all(box.read("s.toml"), "-o libfast.so", "-o libquick.so"));
  box.write("wait.hpp", waiter("251"));
  box.commit();
  box.host({"run", "s.toml", "--against", "HEAD~1"}).exits(1);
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
