#pragma once

#include <functional>

#include "model/profile.hpp"

namespace gpubench::diagnose {

/// "copy.cu:12" or, with no line, the offset of its instruction.
std::string place_of(const SourceLine& line);
/// All samples of these lines.
double samples_in(const std::vector<SourceLine>& lines);
/// What counts take in cycles of an SM, which issues four instructions in one.
double cycles_of(Metrics counts);

/// An instruction's opcode, with its modifiers.
std::string opcode_of(const std::string& instruction);

using Disassembly = std::map<CodeAddress, Instruction>;

/// The instructions in `nvdisasm`'s output for a kernel and its callees. With `-gi`, each has the
/// innermost line outside the toolkit's and other installed headers that it comes from.
Disassembly parse_disassembly(std::string_view text, const std::string& kernel);

/// Adds up what was counted and sampled at each offset, puts it on source lines, and finds what
/// stands out. `read_source` gives the lines of a file.
KernelListing make_listing(const std::string& kernel, const std::vector<Instruction>& readings,
                           const Disassembly& disassembly,
                           const std::function<Strings(const std::string& file)>& read_source);

/// Each function that has no line information as one line, numbered 0, by its `callee`.
std::map<std::string, SourceLine> functions_without_lines(const KernelListing& listing);

/// A listing as a regression keeps it: its lines count their opcodes in place of listing them, and
/// name the stall reasons as the counters do.
KernelListing condensed(KernelListing listing);

}  // namespace gpubench::diagnose
