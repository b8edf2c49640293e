#include "compile/declarations.hpp"
#include "compile/project_flags.hpp"
#include "compile/signature.hpp"
#include "support/sandbox.hpp"
#include "util/cpp_text.hpp"

namespace gpubench::test {

TEST_CASE("a kernel can be named with as much of its C++ name as is needed") {
  const auto kernel = compile::demangle("_ZN2ns1kIfLj32ELb1EEEvPT_PKS1_m");
  CHECK_EQ(kernel.text(), "ns::k<float, 32u, true>(float*, float const*, unsigned long)");
  for (const char* typed :
       {"k", "ns::k", "::ns::k", "k<float,32,true>", "k(float*, const float *, size_t)"}) {
    CHECK(kernel.is_meant_by(compile::parse_signature(typed)));
  }
  for (const char* typed : {"s::k", "::k", "k<float, 16, true>", "k(float*)", "kk"}) {
    CHECK_FALSE(kernel.is_meant_by(compile::parse_signature(typed)));
  }
  CHECK_EQ(compile::demangle("_ZN34_INTERNAL_b51ce050_4_a_cu_d10520fc2ns1zE").text(), "ns::z");
}

TEST_CASE("a digit separator opens no character literal") {
  CHECK_EQ(join(cpp_tokens("f(1'000, n, 'x', m)"), " "), "f ( 1'000 , n , , m )");
}

TEST_CASE("parameter types are told apart") {
  const auto element = [](const char* type) {
    return name_of(compile::classify(type).element.value());
  };
  CHECK_EQ(element("float4 const*"), "f32");
  CHECK_EQ(element("__nv_bfloat162*"), "bf16");
  CHECK_EQ(element("__nv_bfloat16"), "bf16");
  CHECK_EQ(element("ulonglong2*"), "u64");
  CHECK_EQ(element("__nv_fp8x4_e5m2*"), "f8e5m2");
  CHECK(compile::classify("float const*").is_const);
  CHECK(compile::classify("Packed<float>*").pointer);
  CHECK_FALSE(compile::classify("View<float*>").pointer);
  CHECK_FALSE(compile::classify("dim3").element.has_value());
}

TEST_CASE("kernels are found in source text, past comments, attributes and namespaces") {
  const auto kernels = compile::declared_kernels(R"(// __global__ void hidden(int a);
namespace a::b { struct S { int x; };
template <class T, int N = (2 + 1)> __global__ void __launch_bounds__(N * 32) k(T* __restrict__ out, Box<T, 2> box) { if (N) {} }
}
static __global__ void plain(void) {})");
  REQUIRE_EQ(kernels.size(), 2);
  CHECK_EQ(kernels[0].text(), "a::b::k<T, N>");
  CHECK_EQ(join(kernels[0].parameter_names, " "), "out box");
  CHECK_EQ(kernels[1].text(), "plain");
}

TEST_CASE("a project's flags are taken without its outputs and targets") {
  const Sandbox box;
  const auto root = box.path("b").string();
  box.write("b/includes.rsp", "-I\"../with space\" -isystem /opt/x");
  box.write("b/compile_commands.json", replace_all(R"([
    {"directory": "@", "file": "../src/main.cpp", "command": "g++ -DHOST -fopenmp -o main.o -c ../src/main.cpp"},
    {"directory": "@", "file": "../src/k.cu", "command": "ccache /x/nvcc -DNAME=\\\"k\\\" --options-file includes.rsp --use_fast_math -std=c++17 --generate-code=arch=compute_80,code=sm_80 -Werror all-warnings -x cu -c ../src/k.cu -o k.o"}])",
                                                   "@", root));
  const auto flags = [&](const char* file, bool nvcc) {
    return replace_all(join(compile::project_flags(
                                {.files = {box.path(file)}, .compile_commands = root}, "c++", nvcc),
                            "|"),
                       root, "@");
  };
  CHECK_EQ(flags("src/k.cu", true),
           "-DNAME=\"k\"|-I|@/../with space|-isystem|/opt/x|--use_fast_math|-std=c++17");
  CHECK_EQ(flags("src/only_templates.cuh", true), flags("src/k.cu", true));
  CHECK_EQ(flags("src/main.cpp", false), "-DHOST|-fopenmp");
  CHECK_EQ(flags("src/main.cpp", true), "-DHOST");
}

}  // namespace gpubench::test
