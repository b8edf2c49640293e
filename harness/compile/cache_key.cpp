#include "compile/cache_key.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "compile/cache.hpp"
#include "compile/digest.hpp"
#include "compile/option_words.hpp"
#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

namespace gpubench::compile {
namespace {

/// The same for the same program, also in a new container; empty if there is none.
std::string program_identity(const std::string& name) {
  const auto program = find_program(name);
  struct stat status{};
  if (program.empty() || ::stat(program.c_str(), &status) != 0) return {};
  return fmt::format("{}:{}:{}.{}", fs::weakly_canonical(program).string(), status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool is_nvcc(const std::string& program) { return fs::path(program).filename() == "nvcc"; }

/// The flags of a host compiler that choose the programs, headers and libraries behind it.
Strings toolchain_flags(const Strings& words) {
  Strings flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    // What "native" means depends on the machine, and a cache may be shared.
    if (mentions(word, "=native")) add_unique<std::string>(flags, "-march=native");
    for (const char* option : {"-B", "-specs", "--specs", "--sysroot", "--gcc-toolchain",
                               "--config", "-wrapper", "-fuse-ld"}) {
      if (!word.starts_with(option)) continue;
      flags.push_back(word);
      if (word == option && i + 1 < words.size()) flags.push_back(words[++i]);
    }
  }
  return flags;
}

/// The command that makes a compiler print the steps that it would run, and run none.
Strings dry_run_of(const Strings& command) {
  if (!is_nvcc(command[0])) {
    // Temporary files that are saved have the same names each time.
    Strings probe{command[0], "-###", "-save-temps", "-x", "c++", "/dev/null"};
    append(probe, toolchain_flags(command));
    return probe;
  }
  Strings probe{command[0], "--dryrun", "-E", "-x", "cu", "/dev/null"};
  Strings for_host;
  for (std::size_t i = 1; i < command.size(); ++i) {
    if (const auto host = value_of(command, i, {"-ccbin", "--compiler-bindir"}))
      append(probe, {"-ccbin", *host});
    const auto passed = value_of(command, i, {"-Xcompiler", "--compiler-options"});
    append(for_host, passed ? shell_words(replace_all(*passed, ",", " ")) : Strings{command[i]});
  }
  for (const auto& flag : toolchain_flags(for_host)) probe.push_back("-Xcompiler=" + flag);
  return probe;
}

/// A wrapper may set `CPATH` and the like itself, which only a run of the preprocessor shows. The
/// folders are given as flags.
std::string searched_by_wrapper(const Strings& dry_run, const fs::path& folder) {
  Strings probe{dry_run[0], "-E",  is_nvcc(dry_run[0]) ? "-Xcompiler=-v" : "-v",
                "-x",       "c++", "/dev/null"};
  for (std::size_t i = 1; i < dry_run.size(); ++i) {
    if (const auto host = value_of(dry_run, i, {"-ccbin"})) append(probe, {"-ccbin", *host});
  }
  std::string flags;
  for (const auto& line :
       split(process::run({probe, folder, {{"LC_ALL", "C"}}}, 600 * second).output, '\n')) {
    std::error_code ignored;
    if (line.starts_with("ignoring nonexistent directory"))
      flags += " -I " + shell_quote(shell_words(line).back());
    else if (line.starts_with(' ') && fs::is_directory(folder / line.substr(1), ignored))
      flags += " -I " + shell_quote(line.substr(1));
  }
  return flags + "\n";
}

}  // namespace

Strings compiler_environment() {
  Strings values;
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                               "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "CUDAFE_FLAGS", "PTXAS_FLAGS"})
    values.push_back(env(variable));
  return values;
}

const CacheKeys::Toolchain& CacheKeys::probed(const Strings& probe, const fs::path& folder) {
  if (const auto known = toolchains_.find({probe, folder}); known != toolchains_.end())
    return known->second;
  const auto located = [&](const std::string& program) {
    return mentions(program, "/") ? (folder / program).string() : program;
  };
  Toolchain found;
  Strings programs{program_identity(located(probe[0])), program_identity("as"),
                   program_identity("ld")};
  for (const auto& line : split(process::run({probe, folder}, 600 * second).output, '\n')) {
    if (line.starts_with("#$ PATH=") || line.starts_with("#$ LD_LIBRARY_PATH=")) continue;
    found.steps += line + "\n";
    const auto words = shell_words(line);
    for (const auto& path : possible_paths(words)) {
      for (const char* below : {"", "/ptxas", "/cicc", "/nvlink", "/ld"})
        if (mentions(path + below, "/"))
          programs.push_back(program_identity(located(path + below)));
    }
    // nvcc's one step is a run of the host's compiler.
    if (is_nvcc(probe[0]) && contains(words, "-E") && words.size() > 1 && !is_nvcc(words[1]) &&
        !find_program(located(words[1])).empty()) {
      const auto& host = probed(dry_run_of({words.begin() + 1, words.end()}), folder);
      found.steps += host.steps;
      programs.push_back(host.programs);
    }
  }
  if (first_bytes(find_program(located(probe[0]))).starts_with("#!"))
    found.steps += searched_by_wrapper(probe, folder);
  found.programs = digest_all(programs);
  return toolchains_[{probe, folder}] = std::move(found);
}

CacheKeys::Toolchain CacheKeys::toolchain_of(const Unit& unit) {
  if (unit.command.empty()) return {};
  if (unit.command[0].ends_with("/nvlink")) return {.programs = program_identity(unit.command[0])};
  return probed(dry_run_of(unit.command), unit.folder);
}

std::string CacheKeys::key_of(const Unit& unit) {
  Strings parts{unit.input, unit.folder};
  append(parts, unit.command);
  for (const auto& [name, bytes] : unit.more_inputs) parts.push_back(bytes);
  if (unit.command.empty()) return digest_all(parts);
  const auto [steps, programs] = toolchain_of(unit);
  append(parts, {steps, programs});
  append(parts, compiler_environment());
  for (const auto& [name, value] : unit.environment) append(parts, {name, value});
  return digest_all(parts);
}

}  // namespace gpubench::compile
