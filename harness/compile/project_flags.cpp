#include "compile/project_flags.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "core/error.hpp"
#include "store/compile_commands.hpp"

namespace gpubench::compile {
namespace {

const std::vector<store::CompileCommand>& database_at(const fs::path& path) {
  static std::mutex mutex;
  static std::map<fs::path, std::vector<store::CompileCommand>> read;
  const std::lock_guard lock(mutex);
  if (!read.contains(path)) read[path] = store::read_compile_commands(path);
  return read[path];
}

Strings words_of(const store::CompileCommand& entry) {
  const auto typed = entry.arguments.empty() ? shell_words(entry.command) : entry.arguments;
  Strings words;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    // CMake keeps nvcc's include paths in a response file.
    const bool named =
        (typed[i] == "--options-file" || typed[i] == "-optf") && i + 1 < typed.size();
    if (named || typed[i].starts_with('@')) {
      append(words, shell_words(read_bytes(fs::path(entry.directory) /
                                           (named ? typed[++i] : typed[i].substr(1)))));
    } else {
      words.push_back(typed[i]);
    }
  }
  return words;
}

/// If `words[i]` is the option, its value, however it is attached; `i` moves past a separate one.
std::optional<std::string> value_of(const Strings& words, std::size_t& i,
                                    const std::string& option) {
  const auto& word = words[i];
  if (word == option) return i + 1 < words.size() ? words[++i] : "";
  if (word.starts_with(option + "=")) return word.substr(option.size() + 1);
  const bool joins = option == "-I" || option == "-D" || option == "-U" || option == "-isystem";
  return joins && word.starts_with(option) ? std::optional(word.substr(option.size()))
                                           : std::nullopt;
}

/// Adds `words[i]` if it says where headers are or what they mean, as any compiler understands.
bool take_portable(const Strings& words, std::size_t& i, const fs::path& folder, Strings& flags) {
  for (const char* option : {"-I", "-isystem", "-include"}) {
    if (const auto path = value_of(words, i, option))
      return append(flags, {option, folder / *path}), true;
  }
  for (const char* option : {"-D", "-U"}) {
    if (const auto macro = value_of(words, i, option))
      return flags.push_back(option + *macro), true;
  }
  if (const auto standard = value_of(words, i, "-std"))
    return flags.push_back("-std=" + replace_all(*standard, "gnu", "c")), true;
  return false;
}

bool skip_unwanted(const Strings& words, std::size_t& i, bool nvcc) {
  static const Strings with_value{"-o",
                                  "-MF",
                                  "-MT",
                                  "-MQ",
                                  "-x",
                                  "-arch",
                                  "-code",
                                  "-gencode",
                                  "--generate-code",
                                  "--gpu-architecture",
                                  "--gpu-code",
                                  "-rdc",
                                  "--relocatable-device-code",
                                  "--default-stream",
                                  "-default-stream"};
  if (std::ranges::any_of(
          with_value, [&](const auto& option) { return value_of(words, i, option).has_value(); }))
    return true;
  if (nvcc && (value_of(words, i, "-Werror") || value_of(words, i, "--Werror"))) return true;
  return contains(Strings{"-c", "-dc", "--device-c", "-MD", "-MMD", "-MP", "-dlto"}, words[i]) ||
         words[i].starts_with("-Werror");
}

}  // namespace

Strings shell_words(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool separates = quote == '\0' && (c == ' ' || c == '\t' || c == '\n' || c == '\r');
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (separates) continue;
    if (c == '\\' && i + 1 < line.size() &&
        (quote == '\0' || (quote == '"' && mentions(R"("\$`)", line.substr(i + 1, 1))))) {
      words.back() += line[++i];
    } else if (c == quote || (quote == '\0' && (c == '"' || c == '\''))) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

Strings project_flags(const fs::path& database, const fs::path& source, bool for_nvcc) {
  const auto listed = fs::is_directory(database) ? database / "compile_commands.json" : database;
  const auto& entries = database_at(listed);
  if (entries.empty()) throw InputError(display_path(database) + " lists no files");
  const auto wanted = fs::weakly_canonical(source).string();
  const auto& entry =
      *std::ranges::max_element(entries, {}, [&](const store::CompileCommand& candidate) {
        const auto file =
            (fs::path(candidate.directory) / candidate.file).lexically_normal().string();
        return std::tuple(file == wanted || file == source, file.ends_with(".cu") == for_nvcc,
                          std::ranges::mismatch(file, wanted).in1 - file.begin());
      });

  const auto words = words_of(entry);
  const auto first_flag =
      std::ranges::find_if(words, [](const auto& word) { return word.starts_with('-'); });
  const bool by_nvcc = std::any_of(words.begin(), first_flag,
                                   [](const auto& word) { return word.ends_with("nvcc"); });
  const bool same_compiler = by_nvcc == for_nvcc;
  Strings flags;
  for (auto i = static_cast<std::size_t>(first_flag - words.begin()); i < words.size(); ++i) {
    if (take_portable(words, i, entry.directory, flags) || skip_unwanted(words, i, by_nvcc))
      continue;
    const bool is_input = fs::path(words[i]).filename() == fs::path(entry.file).filename();
    if (same_compiler && !is_input) flags.push_back(words[i]);
  }
  return flags;
}

}  // namespace gpubench::compile
