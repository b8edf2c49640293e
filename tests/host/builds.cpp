#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

struct BuildBox : HostBox {
  BuildBox() {
    write("my inc/value.h", "#define VALUE 1\n");
    write("f.cpp", "#include <value.h>\nint f() { return VALUE; }\n");
    write("s.toml", std::string(steady_defaults) +
                        "[[bench]]\nname = 'b'\nsource = 'f.cpp'\ninclude = 'my inc'\ncall = "
                        "'f()'\nreturns = 1\nrounds = 1\n");
  }

  bool compiles(int code = 0) const {
    return mentions(host({"run", "s.toml"}).exits(code).err, "compiling");
  }
};

/// What the check of repeats may take to flush this CPU's cache, as it does on a busy machine.
int flush_megabytes() {
  const auto size = read_if_present("/sys/devices/system/cpu/cpu0/cache/index3/size");
  return size.empty() ? 540 : std::clamp(std::stoi(size) / 480, 35, 540);
}

}  // namespace

TEST_CASE("a build is reused until the source, a header or the cache itself changes") {
  const BuildBox box;
  CHECK(box.compiles());
  CHECK_FALSE(box.compiles());
  box.write("f.cpp", box.read("f.cpp"));
  CHECK_FALSE(box.compiles());

  const auto header = box.path("my inc/value.h");
  const auto time = fs::last_write_time(header);
  write_file(header, "#define VALUE 2\n");
  fs::last_write_time(header, time);
  CHECK(box.compiles(3));
  write_file(header, "#define VALUE 1\n");
  CHECK_FALSE(box.compiles());

  for (const auto& entry : fs::recursive_directory_iterator(box.path(".cache"))) {
    if (entry.path().filename() == "product") fs::resize_file(entry, 100);
  }
  CHECK(box.compiles());
}

TEST_CASE("a static library that is linked by name is part of the build") {
  const BuildBox box;
  box.write("f.cpp", "int f();\n");
  box.write("s.toml", box.read("s.toml") +
                          "link = 'mine'\nflags = '-L.'\nbuild = 'c++ -fPIC -c mine.cpp && ar rcsD "
                          "libmine.a mine.o'\n");
  box.write("mine.cpp", "int f() { return 1; }\n");
  CHECK(box.compiles());
  CHECK_FALSE(box.compiles());
  box.write("mine.cpp", "int f() { return 2; }\n");
  CHECK(box.compiles(3));
}

TEST_CASE("two processes can fill one cache at once") {
  const BuildBox box;
  process::Child other(box.command({"run", "s.toml", "--device", "host"}));
  box.compiles();
  CHECK(other.wait(now_ns() + 500 * second).value().ok());
  CHECK_FALSE(box.compiles());
}

TEST_CASE("what does not build fails its own cases, in the compiler's words") {
  const BuildBox box;
  box.write("broken.cpp", "int g() { return no_such_name; }\n");
  box.write("s.toml", box.read("s.toml") + R"-([[bench]]
name = "source"
source = "broken.cpp"
call = "g()"
[[bench]]
name = "braces"
params.n = 7
call = "int v[1]{n};"
[[bench]]
name = "command"
build = ["sh", "-c", "echo no makefile; exit 4"]
call = "1"
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  CHECK(case_of(results, "b").status == Status::ok);
  CHECK(case_of(results, "source").status == Status::build_failed);
  CHECK_HAS(case_of(results, "source").reason, "broken.cpp:1:18: error:");
  CHECK_HAS(case_of(results, "braces").reason, "It reads: int v[1]7;");
  CHECK_EQ(case_of(results, "command").reason,
           "the build command ended with exit status 4:\nno makefile");
}

TEST_CASE(
    "a file that comes to be found in place of another rebuilds, and an unrelated one does not") {
  for (const char* shadow : {"first/value.h", "absent/value.h", "my inc/deep/more.h",
                             "first/deep/more.h", "my inc/optional.h"}) {
    INFO(std::string(shadow));
    const BuildBox box;
    box.write("first/other.h", "");
    box.write("last/deep/more.h", "");
    box.write("my inc/value.h",
              "#define VALUE 1\n#include \"deep/more.h\"\n#if "
              "__has_include(<optional.h>)\n#include <optional.h>\n#endif\n");
    box.write("s.toml", replace_all(box.read("s.toml"), "'my inc'",
                                    "['first', 'my inc', 'last']\nflags = '-Iabsent'"));
    if (std::string_view(shadow).starts_with("absent"))
      box.write("f.cpp", "#include <value.h>\n#include <climits>\nint f() { return VALUE; }\n");
    CHECK(box.compiles());
    box.write("first/unrelated.h", "");
    CHECK_FALSE(box.compiles());
    box.write(replace_all(shadow, "absent/value.h", "absent/climits"),
              "#undef VALUE\n#define VALUE 2\n");
    CHECK(box.compiles(3));
  }
}

TEST_CASE("response files, flags that list dependencies, and the compiler behind a wrapper count") {
  BuildBox box;
  box.write("f.cpp", "#include <value.h>\nint f() { return VALUE * FACTOR * SCALE; }\n");
  box.write("outer.rsp", "@inner.rsp -MMD -MF elsewhere.d -isystem 'my inc'");
  box.write("inner.rsp", "-DFACTOR=1");
  box.write("scale", "-DSCALE=1");
  fs::permissions(
      box.environment["CXX"] = box.write(
          "wrapper", "#!/bin/sh\nexec c++ $(cat " + box.path("scale").string() + ") \"$@\"\n"),
      fs::perms::owner_all);
  box.write("s.toml", box.read("s.toml") + "flags = '@outer.rsp'\n");
  CHECK(box.compiles());
  for (const char* file : {"inner.rsp", "scale", "my inc/value.h"}) {
    const auto text = box.read(file);
    box.write(file, replace_all(text, "1", "2"));
    CHECK(box.compiles(3));
    box.write(file, text);
    CHECK_FALSE(box.compiles());
  }
}

TEST_CASE("a build whose dependencies are not all known is never reused") {
  const BuildBox box;
  box.write("data", "x");
  box.write("f.cpp",
            box.read("f.cpp") + R"(asm(".pushsection .rodata\n.incbin \"data\"\n.popsection");)");
  for (int run = 0; run < 2; ++run) CHECK(box.compiles());
}

TEST_CASE("many cases of one build need no more memory than one") {
  const BuildBox box;
  Strings values;
  for (int n = 0; n < 70; ++n) values.push_back(std::to_string(n));
  box.write("s.toml", box.read("s.toml") + "axes.n = [" + join(values, ",") + "]\n");
  box.limited(500, {"check", "s.toml", "--device", "host"}).exits(0);
  box.limited(500 + flush_megabytes(), {"run", "s.toml", "--device", "host"}).exits(0);
}

TEST_CASE("the check of repeats needs memory only for the cache that one core has") {
  const HostBox box;
  box.write("s.toml", std::string(R"([[bench]]
name = 'b'
call = 'for (volatile unsigned* left = todo; *left > 0;) *left = *left - 1;'
buffers.todo = { type = 'u32', count = 1, fill = 100000, role = 'inout' }
chunk = 8
rounds = 3
)"));
  CHECK_HAS(
      box.limited(300 + flush_megabytes(), {"run", "s.toml", "--device", "host"}).exits(0).out,
      "restore");
}

TEST_CASE("the objects of a thin archive are part of the build") {
  const BuildBox box;
  box.write("f.cpp", "int f();\n");
  box.write(
      "s.toml",
      box.read("s.toml") +
          "link = 'libmine.a'\nbuild = 'c++ -fPIC -c mine.cpp && ar rcsDT libmine.a mine.o'\n");
  box.write("mine.cpp", "int f() { return 1; }\n");
  CHECK(box.compiles());
  CHECK_FALSE(box.compiles());
  box.write("mine.cpp", "int f() { return 2; }\n");
  CHECK(box.compiles(3));
}

TEST_CASE("builds that write one file give each case its own code, or are refused") {
  const HostBox box;
  box.write("api.hpp", "int value();\n");
  box.write("lib.cpp", "int value() { return VALUE; }\n");
  const auto with = [&](const std::string& flags, const std::string& file) {
    box.write("s.toml",
              "[[bench]]\nname = 'b'\nsource = 'api.hpp'\ncall = 'value()'\nreturns = 'k'\naxes.k "
              "= [1, 2]\nrounds = 1\nlink = '" +
                  file + "'\nbuild = 'c++ -fPIC -DVALUE={k} lib.cpp " + flags + "'\n");
    return box.host({"run", "s.toml"});
  };
  with("-c && ar rcs libv.a lib.o", "libv.a").exits(0);
  CHECK_HAS(with("-shared -o libv.so", "libv.so").exits(2).err,
            "another 'build' command has replaced");
}

TEST_CASE("a project that loses its optimisation does not pass") {
  const HostBox box;
  box.write("lib.cpp", "int value() { return 1; }\n");
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\nsource = 'lib.cpp'\ncall = "
                          "'value()'\ncompile_commands = '.'\ngate.time = '9000%'\n");
  const auto configure = [&](const std::string& flag) {
    box.write("compile_commands.json", R"([{"directory": ")" + box.path().string() +
                                           R"(", "file": "lib.cpp", "command": "c++ -c lib.cpp )" +
                                           flag + R"("}])");
  };
  configure("-O3");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  configure("-g");
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "compiled this code with -O3");
}

TEST_CASE("nor does one that drops a source, or gives it flags that are not used") {
  const HostBox box;
  box.write("a.cpp", "int other() { return 1; }\n");
  box.write("k.cpp",
            "#ifndef REPEATS\n#define REPEATS 1\n#endif\nint value() { return REPEATS; }\n");
  box.write("all.cpp", "#include \"k.cpp\"\n");
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\nsource = ['a.cpp', 'k.cpp']\ncall = "
                          "'value()'\ncompile_commands = '.'\ngate.time = '9000%'\n");
  const auto configure = [&](const std::string& second, const std::string& flags) {
    const auto entry = [&](const std::string& file, const std::string& own) {
      return R"({"directory": ")" + box.path().string() + R"(", "file": ")" + file +
             R"(", "command": "c++ -O2 )" + own + R"("})";
    };
    box.write("compile_commands.json", "[" + entry("a.cpp", "") + "," + entry(second, flags) + "]");
  };
  const auto gate = [&](int code) {
    return box.host({"run", "s.toml", "--ci", "--only-changed"}).exits(code).out;
  };
  configure("k.cpp", "-DCOMMIT=1");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  configure("k.cpp", "-DCOMMIT=2 -Iinclude");
  gate(0);
  configure("all.cpp", "");
  gate(0);
  configure("k.cpp", "-DREPEATS=5");
  CHECK_HAS(gate(4), "flags for k.cpp went from '' to '-DREPEATS=5'");
  configure("k2.cpp", "");
  CHECK_HAS(gate(4), "no longer compiles k.cpp");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  gate(0);
}

}  // namespace gpubench::test
