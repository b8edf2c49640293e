#include "diagnose/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "diagnose/advice.hpp"
#include "diagnose/readings.hpp"
#include "model/architecture.hpp"
#include "util/files.hpp"

namespace gpubench::diagnose {
namespace {

void add_to(Metrics& sums, const Metrics& more) {
  for (const auto& [name, value] : more) sums[name] += value;
}

std::vector<Finding> fixes_of(const std::vector<SourceLine>& lines) {
  Metrics all;
  for (const auto& line : lines) add_to(all, line.counts);
  const double cycles = cycles_of(all);
  const double samples = samples_in(lines);
  Findings fixes(0.03);
  for (const auto& line : lines) {
    auto counts = line.counts;
    const auto waste = [&](const char* kind, const std::string& unit, const char* what,
                           const char* fix) {
      const double ideal = counts["ideal_" + unit];
      if (ideal <= 0 || counts[unit] < 1.5 * ideal) return;
      fixes.add(kind, (counts[unit] - ideal) / cycles,
                fmt::format("{}: {} take {:.1f} times the ideal {}", place_of(line), what,
                            counts[unit] / ideal, unit),
                fix);
    };
    waste("strided_access", "sectors", "strided global accesses", advice::coalesce);
    waste("bank_conflicts", "wavefronts", "shared accesses have bank conflicts, and", advice::pad);
    if (const double threads = counts["threads"] / counts["executed"]; threads < 24) {
      fixes.add(
          "divergence", counts["executed"] / 4 * (1 - threads / 32) / cycles,
          fmt::format("{}: {:.1f} of a warp's 32 threads are active", place_of(line), threads),
          advice::converge);
    }
  }
  auto ranked = std::move(fixes).ranked();
  const auto hottest = std::ranges::max_element(
      lines, {}, [](const SourceLine& line) { return sum_of(line.stalls); });
  if (!ranked.empty() || samples == 0) return ranked;
  const auto& [reason, count] = *std::ranges::max_element(
      hottest->stalls, {}, [](const auto& entry) { return entry.second; });
  if (const auto* stall = advice::of_stall(reason); stall != nullptr && count > samples / 4) {
    ranked.push_back({"stall_" + reason,
                      fmt::format("{}: {:.0f}% of all samples wait here, in the stall {}",
                                  place_of(*hottest), 100 * count / samples, reason),
                      stall->fix, round_digits(100 * count / samples / 3, 2)});
  }
  return ranked;
}

bool is_library_file(const std::string& file) {
  return std::ranges::any_of(std::array{"-linux/include/", "/usr/include/", "/usr/local/cuda",
                                        "-packages/", "/bin/../include/"},
                             [&](const char* part) { return mentions(file, part); });
}

/// The place in a line such as `//## File "a.cu", line 3 inlined at ...`.
std::optional<Instruction> frame_in(std::string_view line) {
  constexpr std::string_view start = "//## File \"";
  constexpr std::string_view middle = "\", line ";
  const auto end = line.find(middle);
  if (!line.starts_with(start) || end == std::string::npos || end < start.size())
    return std::nullopt;
  Instruction frame{.file = std::string(line.substr(start.size(), end - start.size()))};
  std::from_chars(line.data() + end + middle.size(), line.data() + line.size(), frame.line);
  return frame;
}

}  // namespace

std::string place_of(const SourceLine& line) {
  if (line.line > 0)
    return fmt::format("{}:{}", fs::path(line.file).filename().string(), line.line);
  const auto& first = line.instructions.at(0);
  return fmt::format("offset 0x{:04x}", first.offset) +
         (first.callee.empty() ? "" : " of " + first.callee);
}

double samples_in(const std::vector<SourceLine>& lines) {
  double samples = 0;
  for (const auto& line : lines) samples += sum_of(line.stalls);
  return samples;
}

double cycles_of(Metrics counts) {
  return counts["sectors"] + counts["wavefronts"] + counts["executed"] / 4;
}

std::string opcode_of(const std::string& instruction) {
  const auto words = split(instruction, ' ');
  return words.at(words.size() > 1 && words[0].starts_with('@') ? 1 : 0);
}

Disassembly parse_disassembly(std::string_view text, const std::string& kernel) {
  constexpr std::string_view section = ".text.";
  Disassembly instructions;
  std::string function;
  Instruction place;
  bool in_notes = false;
  for (const auto& raw : split(text, '\n')) {
    const auto line = trim(raw);
    // Before instructions stand the line that they come from, and then those that it is inlined in.
    if (const auto frame = frame_in(line)) {
      if (!std::exchange(in_notes, true)) place = {};
      if (place.line == 0 && !is_library_file(frame->file)) place = *frame;
      continue;
    }
    in_notes = false;
    if (line.starts_with(section) && line.ends_with(':')) {
      function = line.substr(section.size(), line.size() - section.size() - 1);
      place = {};
    }
    const auto end = line.find("*/");
    if (function.empty() || !line.starts_with("/*") || end == std::string::npos || end < 2)
      continue;
    std::int64_t offset = 0;
    if (std::from_chars(line.data() + 2, line.data() + end, offset, 16).ptr != line.data() + end)
      continue;
    const auto rest = line.substr(end + 2);
    // On sm_120, the nvdisasm of CUDA 12.8 adds notes on scheduling that start with & or ?.
    instructions[{function == kernel ? "" : function, offset}] = {
        offset, trim(rest.substr(0, rest.find_first_of(";&?"))), place.file, place.line};
  }
  return instructions;
}

KernelListing make_listing(const std::string& kernel, const std::vector<Instruction>& readings,
                           const Disassembly& disassembly,
                           const std::function<Strings(const std::string& file)>& read_source) {
  std::map<CodeAddress, Instruction> by_address;
  for (const auto& reading : readings) {
    auto& instruction = by_address[{reading.callee, reading.offset}];
    if (reading.line > 0)
      std::tie(instruction.file, instruction.line) = std::tie(reading.file, reading.line);
    add_to(instruction.counts, reading.counts);
    add_to(instruction.stalls, reading.stalls);
  }
  // An instruction with no line stands for one.
  std::map<std::tuple<std::string, std::int64_t, CodeAddress>, SourceLine> by_place;
  for (auto& [address, instruction] : by_address) {
    if (const auto known = disassembly.find(address); known != disassembly.end()) {
      instruction.text = known->second.text;
      // What is inlined from a library, such as atomicAdd, belongs to the line that calls it.
      if (known->second.line > 0 && is_library_file(instruction.file)) {
        instruction.file = fs::path(known->second.file).lexically_normal();
        instruction.line = known->second.line;
      }
    }
    auto& line = by_place[{instruction.file, instruction.line,
                           instruction.line > 0 ? CodeAddress{} : address}];
    add_to(line.counts, instruction.counts);
    add_to(line.stalls, instruction.stalls);
    line.instructions.push_back({.offset = address.offset,
                                 .text = instruction.text,
                                 .counts = instruction.counts,
                                 .stalls = instruction.stalls,
                                 .callee = address.callee});
  }
  KernelListing listing{kernel};
  std::map<std::string, Strings> sources;
  for (auto& [place, line] : by_place) {
    const auto& [file, number, address] = place;
    if (number > 0) {
      if (!sources.contains(file)) sources[file] = read_source(file);
      line.file = file;
      line.line = number;
      if (number <= std::ssize(sources[file]))
        line.text = trim(sources[file][number - 1]).substr(0, 300);
    }
    listing.lines.push_back(std::move(line));
  }
  if (sources.empty())
    listing.notes.emplace_back(
        "the code has no line information; build it with -lineinfo to see source lines");
  listing.fixes = fixes_of(listing.lines);
  return listing;
}

std::map<std::string, SourceLine> functions_without_lines(const KernelListing& listing) {
  std::map<std::string, SourceLine> functions;
  for (const auto& line : listing.lines) {
    if (line.line > 0) continue;
    const auto& callee = line.instructions.at(0).callee;
    auto& whole = functions[callee];
    whole.text = callee.empty() ? listing.kernel : callee;
    add_to(whole.counts, line.counts);
    add_to(whole.stalls, line.stalls);
    append(whole.instructions, line.instructions);
  }
  for (const auto& line : listing.lines) {
    for (const auto& instruction : line.instructions) {
      if (line.line > 0) functions.erase(instruction.callee);
    }
  }
  return functions;
}

KernelListing condensed(KernelListing listing) {
  listing.fixes.clear();
  auto unplaced = functions_without_lines(listing);
  std::erase_if(listing.lines, [](const SourceLine& line) { return line.line == 0; });
  // Were these dropped, their time would be charged to the lines of the other functions.
  if (!listing.lines.empty()) {
    for (auto& [function, whole] : unplaced) listing.lines.push_back(std::move(whole));
  }
  for (auto& line : listing.lines) {
    if (line.counts.contains("threads"))
      line.counts["ideal_executed"] = line.counts["threads"] / warp_threads;
    for (auto& instruction : std::exchange(line.instructions, {})) {
      if (!instruction.text.empty())
        line.counts[split(opcode_of(instruction.text), '.')[0]] +=
            std::max(instruction.counts["executed"], line.counts.contains("executed") ? 0.0 : 1.0);
    }
    for (const auto& [reason, samples] : std::exchange(line.stalls, {})) {
      const auto* stall = advice::of_stall(reason);
      line.stalls[stall != nullptr ? stall->name : reason] += samples;
    }
  }
  return listing;
}

}  // namespace gpubench::diagnose
