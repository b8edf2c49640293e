#include "profiling/gathered.hpp"

#include <set>

#include "compile/signature.hpp"
#include "diagnose/listing.hpp"
#include "process/command.hpp"
#include "util/elf.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::profiling {
namespace {

/// The kernel and those of its callees that are the user's own, with their indices in the cubin.
std::map<std::string, std::size_t> own_functions(const Gathered& gathered, const Elf& elf) {
  std::set<std::string> seen;
  for (const auto& instruction : gathered.instructions) seen.insert(instruction.callee);
  std::map<std::string, std::size_t> indices;
  for (std::size_t i = 0; i < elf.symbols().size(); ++i) {
    const auto& symbol = elf.symbols()[i];
    if (symbol.name.empty() || elf.section_size(".text." + symbol.name) == 0) continue;
    const bool is_callee =
        seen.contains(symbol.name) && !symbol.is_kernel() && !symbol.name.starts_with("__");
    if (is_callee || symbol.name == gathered.kernel->symbol) indices.emplace(symbol.name, i);
  }
  return indices;
}

/// Also gives the functions that can be listed.
diagnose::Disassembly disassemble(const Gathered& gathered, Strings& functions, Strings& notes) {
  if (gathered.cubin.empty()) return {};
  const auto bytes = read_bytes(gathered.cubin);
  const Elf elf(bytes);
  if (elf.section_size(".nv_debug_info_reg_sass") > 0)
    notes.emplace_back(
        "this is a -G build, whose code is not optimised; profile one with -lineinfo instead");
  Strings indices;
  for (const auto& [function, index] : own_functions(gathered, elf)) {
    functions.push_back(function);
    indices.push_back(std::to_string(index));
  }
  const auto tool = find_toolkit_program("nvdisasm");
  if (tool.empty()) {
    notes.emplace_back("nvdisasm was not found, so instructions go by their offsets");
    return {};
  }
  const auto done = process::run({{tool, "-c", "-gi", "-fun", join(indices, ","), gathered.cubin}},
                                 120 * second, process::Child::Output::errors_apart);
  if (!done.ok()) notes.push_back("nvdisasm failed: " + trim(done.errors));
  return diagnose::parse_disassembly(done.output, gathered.kernel->symbol);
}

std::string names_of(Strings symbols) {
  for (auto& symbol : symbols) symbol = compile::demangle(symbol).name;
  return clip(join(symbols, ", "), 200);
}

}  // namespace

KernelListing listing_of(const Gathered& gathered) {
  Strings notes;
  Strings functions;
  const auto disassembly = disassemble(gathered, functions, notes);
  std::vector<Instruction> listed;
  Strings left_out;
  for (const auto& instruction : gathered.instructions) {
    if (instruction.callee.empty() || contains(functions, instruction.callee))
      listed.push_back(instruction);
    else
      add_unique(left_out, instruction.callee);
  }
  if (!left_out.empty()) notes.push_back("not listed: the calls to " + names_of(left_out));
  auto listing = diagnose::make_listing(
      gathered.kernel->launch.kernel, listed, disassembly,
      [](const std::string& file) { return split(read_if_present(file), '\n'); });
  Strings unplaced;
  for (const auto& [callee, whole] : diagnose::functions_without_lines(listing))
    unplaced.push_back(callee.empty() ? gathered.kernel->symbol : callee);
  // Where no function has lines, the listing says so itself.
  if (!unplaced.empty() && listing.notes.empty())
    notes.push_back("no line information for " + names_of(unplaced) +
                    "; build that with -lineinfo too");
  append(listing.notes, notes);
  return listing;
}

}  // namespace gpubench::profiling
