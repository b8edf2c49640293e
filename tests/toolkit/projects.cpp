#include <fmt/core.h>

#include "support/host_spec.hpp"

// Entries of compile_commands.json as build systems write them, with the real compilers.

namespace gpubench::test {
namespace {

struct ProjectBox : HostBox {
  ProjectBox() {
    write("inc/config.hpp", "#define VALUE 1\n");
    write("out/paths.rsp", "-I../inc");
  }

  void set_entry(const std::string& file, const std::string& command,
                 const std::string& keys) const {
    write(
        "compile_commands.json",
        fmt::format(R"([{{"directory": "{}", "file": "../{}", "command": "{} -c ../{} -o k.o"}}])",
                    path("out").string(), file, command, file));
    write("s.toml", fmt::format("[[bench]]\nname = 'b'\nsource = '{}'\ncompile_commands = "
                                "'.'\ncounters = []\nrounds = 1\n{}\n",
                                file, keys));
  }
};

constexpr const char* named_kernel = "kernel = 'k'\ngrid = 1\nblock = 1";

}  // namespace

TEST_CASE("a source gets the instructions of sm_90a only if its project gives it those") {
  const ProjectBox box;
  box.write("k.cu",
            "#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n#ifdef __CUDA_ARCH__\n#error slow "
            "path\n#endif\n#endif\n__global__ void k() {}\n");
  for (const auto& [targets, is_plain] :
       {std::pair{"-arch=sm_90", true},
        {"--generate-code=arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90", true},
        {"-arch=sm_90 -gencode=arch=compute_90a,code=sm_90a", false},
        {"-arch=sm_80", false}}) {
    box.set_entry("k.cu", std::string("nvcc ") + targets, named_kernel);
    const auto done = box.run({"check", "s.toml", "--arch", "sm_90"}).exits(is_plain ? 3 : 0);
    CHECK_EQ(mentions(done.out + done.err, "slow path"), is_plain);
  }
}

TEST_CASE("a host compiler's entries build") {
  const ProjectBox box;
  box.write("k.cpp",
            "#include \"config.hpp\"\nint unused;\nint f() { typeof(1) x = VALUE; return x + "
            "unused; }\n");
  for (const char* command : {"gcc -U_FORTIFY_SOURCE -std=gnu++11 -MD -MF k.d -frandom-seed=k.o "
                              "-iquote ../inc -fno-canonical-system-headers -fno-exceptions",
                              "ccache c++ -I../inc -std=gnu++14 -fdiagnostics-color=always -Wall "
                              "-Wshadow -Werror -fPIE -include cstdint -MD -MQ k.o -MF k.o.d",
                              "clang++ @paths.rsp -std=gnu++17 -fcolor-diagnostics -Xclang "
                              "-fno-pch-timestamp -Wthread-safety -fvisibility=default -O2"}) {
    box.set_entry("k.cpp", command, "call = 'f()'\nreturns = 1");
    box.host({"run", "s.toml"}).exits(0);
  }
}

TEST_CASE("nvcc's entries build, and are built again when a header changes") {
  const ProjectBox box;
  box.write("k.cu",
            "#include \"config.hpp\"\n__device__ int v;\n__global__ void k() { v = VALUE; }\n");
  for (const char* command :
       {"nvcc --include-path ../inc --generate-dependencies-with-compile --dependency-output k.o.d "
        "--compiler-options '-fPIC -Wall' -gencode=arch=compute_80,code=sm_80",
        "nvcc -forward-unknown-to-host-compiler --options-file=paths.rsp -Xcompiler -Werror -O2 "
        "-Werror -Xptxas -O2 -rdc=true -x cu",
        "nvcc -ccbin g++ -Xcompiler=-I../inc,-Werror,-MMD -std c++17 --keep"}) {
    box.set_entry("k.cu", command, named_kernel);
    box.write("inc/config.hpp", "#define VALUE 1\n");
    box.run({"check", "s.toml"}).exits(0);
    CHECK_FALSE(mentions(box.run({"check", "s.toml"}).exits(0).err, "compiling"));
    box.write("inc/config.hpp", "#error broken\n");
    box.run({"check", "s.toml"}).exits(3);
  }
}

}  // namespace gpubench::test
