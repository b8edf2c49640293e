#include "diffing/disassembly.hpp"

#include <fmt/core.h>

#include "diagnose/listing.hpp"
#include "process/command.hpp"
#include "util/elf.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::diffing {
namespace {

constexpr double tool_timeout_ns = 3600 * second;

/// The starts of opcodes, as NVIDIA's instruction set reference groups them. The first match
/// counts.
constexpr auto opcode_classes = std::to_array<std::pair<const char*, const char*>>({
    {"tensor", "HMMA IMMA DMMA BMMA QMMA OMMA HGMMA IGMMA BGMMA QGMMA UTC LDTM STTM WARPGROUP"},
    {"shared memory", "LDS STS ATOMS"},
    {"local memory", "LDL STL"},
    {"constant memory", "LDC ULDC"},
    {"warp", "SHFL VOTE MATCH REDUX"},
    {"global memory", "LD ST ATOM RED UTMA UBLK TEX TLD SULD SUST"},
    {"barrier", "BAR UCGABAR MEMBAR DEPBAR FENCE SYNCS WARPSYNC ERRBAR CCTL"},
    {"branch", "BRA BRX JMP JMX CALL RET EXIT BSSY BSYNC BREAK YIELD"},
    {"conversion", "F2 I2 FRND"},
    {"special function", "MUFU"},
    {"fp64", "DADD DMUL DFMA DSETP"},
    {"fp16", "HADD2 HMUL2 HFMA2 HSET HMNMX2"},
    {"fp32", "FADD FMUL FFMA FSET FSEL FMNMX FCHK"},
    {"move", "MOV UMOV IMAD.MOV S2R S2UR CS2R R2UR R2P P2R"},
    {"integer", "I UI LOP ULOP LEA ULEA SHF USHF SEL USEL PRMT POPC FLO BREV VI PLOP"},
});

std::string class_of(const std::string& instruction) {
  static const auto starts = [] {
    std::vector<std::pair<std::string, const char*>> all;
    for (const auto& [name, words] : opcode_classes) {
      for (const auto& start : split(words, ' ')) all.emplace_back(start, name);
    }
    return all;
  }();
  const auto opcode = diagnose::opcode_of(instruction);
  for (const auto& [start, name] : starts) {
    if (opcode.starts_with(start)) return name;
  }
  return "other";
}

/// Where a branch goes depends on all that stands before it.
std::string without_target(const std::string& instruction) {
  const auto at = instruction.rfind(" 0x");
  const bool has_target = at != std::string::npos &&
                          (class_of(instruction) == "branch" || mentions(instruction, "LEPC"));
  return has_target ? instruction.substr(0, at) + " <target>" : instruction;
}

/// The instructions in some raw machine code, by their offsets.
diagnose::Disassembly run_nvdisasm(int cc, const std::string& code) {
  const auto tool = find_toolkit_program("nvdisasm");
  if (tool.empty())
    throw Error(
        "nvdisasm was not found; it comes with the CUDA toolkit, as the package cuda-nvdisasm");
  const TemporaryFolder folder;
  write_file(folder.path() / "code", code);
  const auto done = process::run(
      {{tool, "--no-dataflow", "--binary", fmt::format("SM{}{}", cc, cc >= 90 ? "a" : ""), "code"},
       folder.path()},
      tool_timeout_ns, process::Child::Output::errors_apart);
  if (!done.ok()) throw Error("nvdisasm failed: " + trim(done.errors));
  return diagnose::parse_disassembly(".text.all:\n" + done.output, "all");
}

}  // namespace

std::vector<Strings> disassemble(const std::vector<const compile::KernelImage*>& kernels) {
  // The program takes half a second to start, so it gets all code of an architecture at once.
  std::map<int, std::string> code;
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  std::map<const compile::CubinFile*, Elf> files;
  for (const auto* kernel : kernels) {
    const auto& elf = files.try_emplace(kernel->cubin.get(), kernel->cubin->bytes).first->second;
    auto& bytes = code[kernel->cubin->cc];
    const auto start = std::ssize(bytes);
    bytes += elf.section(".text." + kernel->symbol);
    for (const auto& callee : kernel->callees) bytes += elf.section(".text." + callee);
    spans.emplace_back(start, std::ssize(bytes));
  }
  std::map<int, diagnose::Disassembly> listings;
  for (const auto& [cc, bytes] : code) listings[cc] = run_nvdisasm(cc, bytes);
  std::vector<Strings> all(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto& listing = listings.at(kernels[i]->cubin->cc);
    for (auto next = listing.lower_bound({"", spans[i].first});
         next != listing.lower_bound({"", spans[i].second}); ++next) {
      if (next->second.text != "NOP") all[i].push_back(without_target(next->second.text));
    }
  }
  return all;
}

Metrics count_by_class(const Strings& instructions) {
  Metrics counts;
  for (const auto& instruction : instructions) ++counts[class_of(instruction)];
  return counts;
}

std::string diff_lines(const Strings& old, const Strings& now) {
  const TemporaryFolder folder;
  write_file(folder.path() / "old", join(old, "\n") + "\n");
  write_file(folder.path() / "new", join(now, "\n") + "\n");
  const auto done = process::run({{"diff", "-U2", "old", "new"}, folder.path()}, tool_timeout_ns);
  const auto first = done.output.find("@@");
  if (first == std::string::npos && !done.ok()) throw Error("diff failed: " + trim(done.output));
  return first == std::string::npos ? "" : done.output.substr(first);
}

}  // namespace gpubench::diffing
