// Source lines, from the real nvcc and nvdisasm.

#include "diagnose/listing.hpp"
#include "profiling/gathered.hpp"
#include "support/sandbox.hpp"
#include "util/environment.hpp"

namespace gpubench::test {

TEST_CASE("what is inlined from the toolkit's headers is charged to the line that calls it") {
  const std::string nvdisasm = find_toolkit_program("nvdisasm");
  if (nvdisasm.empty()) {
    CHECK_FALSE(env_flag("GPUBENCH_TEST_REQUIRE_NVDISASM"));
    return;
  }
  const Sandbox box;
  box.write("k.cu", R"(__device__ float next(float v) { return __shfl_down_sync(~0U, v, 1); }
extern "C" __global__ void k(float* out, const float* in) {
  const float v = next(in[threadIdx.x]);
  atomicAdd(out, v);
})");
  const auto printed = box.in_shell(shell_quote(find_toolkit_program("nvcc").string()) +
                                    " -arch=sm_80 -cubin -lineinfo k.cu && " +
                                    shell_quote(nvdisasm) + " -c -gi k.cubin")
                           .exits(0);
  const auto code = diagnose::parse_disassembly(printed.out, "k");
  // CUPTI knows only the innermost line.
  std::vector<Instruction> readings;
  for (const auto& [address, instruction] : code)
    readings.push_back({address.offset,
                        "",
                        "/opt/cuda/targets/x86_64-linux/include/a.hpp",
                        84,
                        {{"executed", 1}}});
  std::map<std::string, std::int64_t> lines;
  const auto listing =
      diagnose::make_listing("k", readings, code, [](const auto&) { return Strings{}; });
  for (const auto& line : diagnose::condensed(listing).lines) {
    CHECK_EQ(fs::path(line.file).filename(), "k.cu");
    for (const auto& [opcode, count] : line.counts) lines[opcode] = line.line;
  }
  CHECK_EQ(lines["SHFL"], 1);
  CHECK_EQ(lines["LDG"], 3);
  CHECK_EQ(lines["RED"], 4);
}

TEST_CASE("a function that was compiled apart is listed, and another kernel is only named") {
  const Sandbox box;
  box.write("f.cu", "__device__ float twice(float v) { return 2 * v; }\n");
  box.write("k.cu", R"(__device__ float twice(float v);
extern "C" __global__ void k(float* x) { *x = twice(*x); }
__global__ void child() {})");
  box.in_shell(shell_quote(find_toolkit_program("nvcc").string()) +
               " -arch=sm_80 -rdc=true -dlink -cubin -lineinfo f.cu k.cu -o k.cubin")
      .exits(0);
  KernelGroup kernel;
  kernel.symbol = "k";
  const auto at_start_of = [&](const char* callee, const char* file, std::int64_t line) {
    return Instruction{
        .file = box.path() / file, .line = line, .stalls = {{"wait", 1}}, .callee = callee};
  };
  profiling::Gathered gathered{&kernel,
                               {at_start_of("", "k.cu", 2), at_start_of("_Z5twicef", "f.cu", 1),
                                at_start_of("_Z5childv", "k.cu", 3)},
                               box.path() / "k.cubin"};
  const auto listing = profiling::listing_of(gathered);
  REQUIRE_EQ(listing.lines.size(), 2);
  CHECK_HAS(listing.lines[0].text, "return 2 * v");
  CHECK_HAS(listing.lines[1].text, "*x = twice(*x)");
  CHECK_HAS(join(listing.notes, "\n"), "not listed: the calls to child");
  if (!find_toolkit_program("nvdisasm").empty())
    CHECK_HAS(listing.lines[0].instructions.at(0).text, "FADD");

  gathered.instructions[1].line = 0;
  CHECK_HAS(join(profiling::listing_of(gathered).notes, "\n"), "no line information for twice");
}

}  // namespace gpubench::test
