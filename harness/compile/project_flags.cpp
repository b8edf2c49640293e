#include "compile/project_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compile/option_words.hpp"
#include "model/architecture.hpp"
#include "model/results.hpp"
#include "process/command.hpp"
#include "store/compile_commands.hpp"
#include "util/cpp_text.hpp"
#include "util/quantities.hpp"
#include "util/regex.hpp"

namespace gpubench::compile {
namespace {

const std::vector<store::CompileCommand>& database_at(const fs::path& path) {
  // A `build` command may write the file anew, as for each commit of a bisection.
  static std::map<std::pair<fs::path, std::string>, std::vector<store::CompileCommand>> read;
  const std::pair key(path, stamp_of(path));
  if (!read.contains(key)) read[key] = store::read_compile_commands(path);
  return read[key];
}

std::string file_of(const store::CompileCommand& entry) {
  return (fs::path(entry.directory) / entry.file).lexically_normal();
}

Strings words_of(const store::CompileCommand& entry) {
  return with_response_files(entry.arguments.empty() ? shell_words(entry.command) : entry.arguments,
                             entry.directory);
}

/// The other side of a pair may use today's database, which names today's sources.
std::array<std::string, 3> names_of(const fs::path& source, const Relocation& relocation) {
  return {source, fs::weakly_canonical(source), relocation.origin_of(source)};
}

/// The lines with which an entry's file includes others.
const std::string& include_lines_of(const store::CompileCommand& entry) {
  static std::map<std::pair<std::string, std::string>, std::string> known;
  const auto file = file_of(entry);
  const auto [lines, added] = known.try_emplace({file, stamp_of(file)});
  for (const auto& line : added ? split(read_if_present(file), '\n') : Strings{}) {
    if (trim(line).starts_with('#') && mentions(line, "include")) lines->second += line;
  }
  return lines->second;
}

const store::CompileCommand& entry_for(const Sources& sources, bool for_nvcc) {
  const auto database = database_of(sources);
  const auto& entries = database_at(database);
  if (entries.empty()) throw InputError(display_path(database) + " lists no files");
  const auto wanted =
      names_of(sources.files.empty() ? sources.folder : sources.files[0], sources.relocation);
  // A unity build lists only the files that include the sources.
  const auto includes_it = [&](const store::CompileCommand& candidate) {
    if (!mentions(fs::path(candidate.file).filename().string(), "unity")) return false;
    const auto& text = include_lines_of(candidate);
    return std::ranges::any_of(wanted, [&](const auto& name) {
      return mentions(text, '"' + name + '"') || mentions(text, '<' + name + '>');
    });
  };
  if (const auto unit = std::ranges::find_if(entries, includes_it); unit != entries.end())
    return *unit;
  return *std::ranges::max_element(entries, {}, [&](const store::CompileCommand& candidate) {
    const auto file = file_of(candidate);
    std::ptrdiff_t shared = 0;
    for (const auto& name : wanted)
      shared = std::max(shared, std::ranges::mismatch(file, name).in1 - file.begin());
    return std::tuple(contains(wanted, file), file.ends_with(".cu") == for_nvcc,
                      !file.ends_with(".c"), shared);
  });
}

/// Whether the project compiles a source, by itself or within another file.
bool is_built(const fs::path& source, const Sources& sources) {
  const auto& entries = database_at(database_of(sources));
  static std::map<std::pair<const void*, fs::path>, bool> known;
  const auto [answer, added] = known.try_emplace({&entries, source});
  if (!added) return answer->second;
  const auto names = names_of(source, sources.relocation);
  const auto is_it = [&](const auto& entry) {
    return contains(names, file_of(entry)) || contains(names, resolved(file_of(entry)).string());
  };
  const auto includes_it = [&, name = source.filename().string()](const auto& entry) {
    return std::ranges::any_of(std::string_view("/\"<"), [&](char before) {
      return mentions(include_lines_of(entry), before + name);
    });
  };
  return answer->second =
             std::ranges::any_of(entries, is_it) || std::ranges::any_of(entries, includes_it);
}

/// Whether a flag of the host's compiler chooses warnings, or would undo how a library is built.
bool is_unwanted_on_host(const std::string& flag) {
  const bool warning = flag.starts_with("-W") && (flag.size() <= 3 || flag[3] != ',');
  return warning ||
         contains(Strings{"-fPIE", "-fpie", "-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE", "-pie",
                          "-no-pie", "-static", "-pedantic", "-pedantic-errors", "-fmodules-ts"},
                  flag) ||
         flag.starts_with("-fvisibility=") || flag.starts_with("-fmodule-mapper") ||
         flag.starts_with("-fdeps-") || flag.starts_with("-fdiagnostics-color");
}

/// Projects are built by clang and gated with g++, or the other way round.
bool is_accepted(const std::string& compiler, const std::string& flag) {
  static std::map<std::pair<std::string, std::string>, bool> known;
  const auto [entry, added] = known.try_emplace({compiler, flag});
  if (added)
    entry->second =
        process::run({{compiler, "-###", "-c", "-x", "c++", "/dev/null", flag}}, 600 * second).ok();
  return entry->second;
}

class FlagReader {
 public:
  FlagReader(const store::CompileCommand& entry, const Relocation& relocation,
             const std::string& compiler, bool for_nvcc)
      : folder_(entry.directory),
        relocation_(relocation),
        compiler_(compiler),
        for_nvcc_(for_nvcc) {}

  Strings read(const Strings& words) && {
    const auto first_flag =
        std::ranges::find_if(words, [](const auto& word) { return word.starts_with('-'); });
    const bool by_nvcc = std::any_of(words.begin(), first_flag,
                                     [](const auto& word) { return word.ends_with("nvcc"); });
    for (auto i = static_cast<std::size_t>(first_flag - words.begin()); i < words.size(); ++i) {
      if (contains(Strings{"&&", ";", "||", "|"}, words[i])) break;
      if (take_portable(words, i) || skip_dependency_option(words, i) || words[i] == "-c" ||
          value_of(words, i, {"-o", "--output-file", "-x", "--x"}))
        continue;
      if (by_nvcc && for_nvcc_) take_from_nvcc(words, i);
      if (!by_nvcc && !for_nvcc_) take_from_host(words, i);
    }
    return std::move(flags_);
  }

 private:
  std::string located(const std::string& path) const { return relocation_.moved(folder_ / path); }

  /// Takes `words[i]` if it says where headers are or what they mean, as any compiler understands.
  bool take_portable(const Strings& words, std::size_t& i) {
    if (const auto path = value_of(words, i, {"-I", "--include-path"})) {
      for (const auto& each : fs::exists(folder_ / *path) ? Strings{*path} : split(*path, ','))
        append(flags_, {"-I", located(each)});
    } else if (const auto quoted = value_of(words, i, {"-iquote"})) {
      append(flags_, {for_nvcc_ ? "-I" : "-iquote", located(*quoted)});
    } else if (const auto system =
                   value_of(words, i, {"-isystem", "--system-include", "-idirafter"})) {
      append(flags_, {"-isystem", located(*system)});
    } else if (const auto header = value_of(words, i, {"-include", "--pre-include", "-imacros"})) {
      // A header that is not in the build's folder is searched for.
      append(flags_, {"-include", fs::exists(folder_ / *header) ? located(*header) : *header});
    } else if (const auto macro = value_of(words, i, {"-D", "--define-macro"})) {
      flags_.push_back("-D" + *macro);
    } else if (const auto unset = value_of(words, i, {"-U", "--undefine-macro"})) {
      flags_.push_back("-U" + *unset);
    } else if (const auto standard = value_of(words, i, {"-std", "--std"})) {
      if (mentions(*standard, "++"))
        flags_.push_back("-std=" + (for_nvcc_ ? replace_all(*standard, "gnu", "c") : *standard));
    } else {
      return false;
    }
    return true;
  }

  void take_from_nvcc(const Strings& words, std::size_t& i) {
    if (const auto passed = value_of(words, i, {"-Xcompiler", "--compiler-options"}))
      return pass_to_host(*passed);
    if (const auto host = value_of(words, i, {"-ccbin", "--compiler-bindir"}))
      return append(flags_, {"-ccbin", mentions(*host, "/") ? (folder_ / *host).string() : *host});
    if (words[i] == "-dc" || words[i] == "--device-c") return flags_.push_back("-rdc=true");
    // With no value it is the host compiler's, which nvcc passes on.
    if (words[i] == "-Werror" && (i + 1 == words.size() || words[i + 1].starts_with('-'))) return;
    if (value_of(words, i,
                 {"-arch", "-code", "-gencode", "--generate-code", "--gpu-architecture",
                  "--gpu-code", "--default-stream", "-default-stream", "-Werror", "--Werror",
                  "--keep-dir", "-keep-dir", "-odir", "--output-directory"}) ||
        contains(Strings{"-dlto", "--compile", "--keep", "-keep", "--save-temps", "-save-temps"},
                 words[i]) ||
        is_unwanted_on_host(words[i]) || is_source(words[i]))
      return;
    flags_.push_back(words[i]);
    if (words[i].starts_with("-X") && !mentions(words[i], "=") && i + 1 < words.size())
      flags_.push_back(words[++i]);
  }

  void pass_to_host(const std::string& list) {
    // A comma parts the flags, but for one that is escaped, which is left to nvcc.
    if (mentions(list, "\\,")) return append(flags_, {"-Xcompiler", list});
    const auto words = shell_words(replace_all(list, ",", " "));
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!take_portable(words, i) && !skip_dependency_option(words, i) &&
          !is_unwanted_on_host(words[i]))
        flags_.push_back("-Xcompiler=" + words[i]);
    }
  }

  void take_from_host(const Strings& words, std::size_t& i) {
    if (value_of(words, i, {"-Xclang", "-mllvm", "-target", "-include-pch", "-MJ"})) return;
    if (const auto root = value_of(words, i, {"--sysroot", "-isysroot"}))
      return flags_.push_back("--sysroot=" + (folder_ / *root).string());
    if (const auto setting = value_of(words, i, {"--param"}))
      return flags_.push_back("--param=" + *setting);
    const auto& word = words[i];
    if (word.starts_with('-') && !word.starts_with("-o") && !is_unwanted_on_host(word) &&
        (compiler_.empty() || is_accepted(compiler_, word)))
      flags_.push_back(word);
  }

  static bool is_source(const std::string& word) {
    return !word.starts_with('-') &&
           (kind_of_source(word) != SourceKind::other || word.ends_with(".c"));
  }

  fs::path folder_;
  const Relocation& relocation_;
  const std::string& compiler_;
  bool for_nvcc_;
  Strings flags_;
};

/// The flags that the project gives one of a unit's sources, and not the first. Paths are left out,
/// and so are the macros that it does not name, such as one with the commit's hash.
Strings flags_only_of(const std::string& file, const Sources& sources) {
  auto alone = sources;
  alone.files = {file};
  auto flags = project_flags(alone, "", file.ends_with(".cu"));
  const auto used = project_flags(sources, "", file.ends_with(".cu"));
  const auto text = read_if_present(file);
  std::erase_if(flags, [&](const std::string& flag) {
    return contains(used, flag) || mentions(flag, "/") || flag == "-I" || flag.starts_with("-i") ||
           (flag.starts_with("-D") && !mentions(text, split(flag.substr(2), '=')[0]));
  });
  std::ranges::sort(flags);
  return flags;
}

}  // namespace

Strings project_flags(const Sources& sources, const std::string& compiler, bool for_nvcc) {
  const auto& entry = entry_for(sources, for_nvcc);
  return FlagReader(entry, sources.relocation, compiler, for_nvcc).read(words_of(entry));
}

std::string project_optimisation(const Sources& sources) {
  const auto is_level = [](const std::string& word) { return word.starts_with("-O"); };
  if (sources.compile_commands.empty() || sources.files.empty() ||
      std::ranges::any_of(sources.flags, is_level))
    return {};
  const auto& entry = entry_for(sources, false);
  // nvcc optimises device code unless it is told not to.
  if (entry.file.ends_with(".cu")) return {};
  std::string level = no_optimisation;
  for (const auto& word : words_of(entry)) {
    if (is_level(word)) level = word;
  }
  return level;
}

std::string project_arch(const Sources& sources, int cc) {
  static const Regex target(R"((?:compute|sm)_(\d+[af]?))");
  if (sources.compile_commands.empty() || !sources.arch.empty()) return {};
  const auto& entry = entry_for(sources, true);
  std::string best;
  const auto rank = [](const std::string& arch) { return std::pair(parse_arch(arch), arch); };
  for (const auto& word : entry.file.ends_with(".cu") ? words_of(entry) : Strings{}) {
    // In `arch=compute_80,code=sm_90`, the first decides what the source is compiled as.
    const auto match = mentions(word, "/") ? Strings{} : target.search(word.substr(0, 100));
    const auto arch = match.empty() ? "" : "sm_" + match[1];
    if (parse_arch(arch) <= cc && rank(arch) > rank(best)) best = arch;
  }
  return best;
}

std::string arch_for(const Sources& sources, int cc) {
  if (!sources.arch.empty()) return sources.arch;
  const auto plain = fmt::format("sm_{}", cc);
  // A header's user may have another target than the nearest file.
  const bool is_plain = project_arch(sources, cc) == plain && !sources.files.empty() &&
                        sources.files[0].ends_with(".cu") && is_built(sources.files[0], sources);
  return cc < 90 || is_plain ? plain : plain + "a";
}

std::map<std::string, std::string> project_sources(const Sources& sources, bool as_one_unit) {
  std::map<std::string, std::string> found;
  for (const auto& file : sources.compile_commands.empty() ? Strings{} : sources.files) {
    if (kind_of_source(file) > SourceKind::cpp) continue;
    auto& state = found[fs::path(file).filename()] = is_built(file, sources) ? as_built : not_built;
    if (state == as_built && as_one_unit && file != sources.files[0])
      state = join(flags_only_of(file, sources), " ");
  }
  return found;
}

Strings project_cuda_files(const Sources& sources) {
  if (sources.compile_commands.empty()) return {};
  Strings files;
  for (const auto& entry : database_at(database_of(sources))) {
    const auto file = file_of(entry);
    if (file.ends_with(".cu")) files.push_back(sources.relocation.moved(file));
  }
  std::ranges::stable_sort(files, std::greater{}, [&](const std::string& file) {
    return std::ranges::mismatch(file, sources.files.at(0)).in1 - file.begin();
  });
  return files;
}

fs::path database_of(const Sources& sources) {
  const fs::path named = sources.compile_commands;
  return fs::is_directory(named) ? named / "compile_commands.json" : named;
}

}  // namespace gpubench::compile
