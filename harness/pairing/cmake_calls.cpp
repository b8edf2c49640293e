#include "pairing/cmake_calls.hpp"

#include <algorithm>

#include "compile/option_words.hpp"
#include "process/git.hpp"
#include "util/environment.hpp"
#include "util/regex.hpp"
#include "workload/build_rules.hpp"

namespace gpubench::pairing {
namespace {

/// As a shell has them, also within a quoted command, and without the marks of a list.
Strings words_of(const std::string& line) {
  Strings words;
  for (auto word : compile::shell_words(line)) {
    if (word.starts_with('#')) break;
    // A call in Python joins its first argument, and a list may have no spaces.
    for (const char* start : {"(cmake ", "=cmake ", "[cmake,"}) {
      if (const auto at = word.find(start); at != std::string::npos)
        word = start[0] == '[' ? replace_all(word.substr(at + 1), ",", " ") : word.substr(at + 1);
    }
    if (word.size() < line.size() && (word.starts_with("cmake ") || mentions(word, " cmake "))) {
      append(words, words_of(word));
      continue;
    }
    word.erase(0, word.find_first_not_of("[("));
    word.erase(word.find_last_not_of("]),;") + 1);
    words.push_back(std::move(word));
  }
  return words;
}

bool starts_configuring(const std::string& word, const std::string& next) {
  return (word == "cmake" || word.ends_with("/cmake")) && next.find_first_of("-.$") == 0 &&
         !contains(Strings{"--build", "--install", "--version", "-E", "-P"}, next);
}

/// The value of an option, which may be joined to it or be the next word.
std::optional<std::string> value_of(const std::string& option, const std::string& word,
                                    const std::string& next) {
  if (word == option) return next;
  const auto joined = option.starts_with("--") ? option + "=" : option;
  return word.starts_with(joined) ? std::optional(word.substr(joined.size())) : std::nullopt;
}

void read_option(const std::string& word, const std::string& next,
                 const store::CmakePresets& presets, CmakeCall& call) {
  if (const auto text = value_of("-D", word, next); text && mentions(*text, "="))
    call.definitions[text->substr(0, text->find_first_of(":="))] =
        text->substr(text->find('=') + 1);
  if (!call.is_whole) return;
  if (const auto name = value_of("--preset", word, next); name && presets.contains(*name))
    call.definitions.merge(Definitions(presets.at(*name)));
  for (const auto& [option, name] : {std::pair{"--toolchain", "CMAKE_TOOLCHAIN_FILE"},
                                     {"-G", "CMAKE_GENERATOR"},
                                     {"-A", "CMAKE_GENERATOR_PLATFORM"},
                                     {"-B", "CMAKE_CACHEFILE_DIR"}}) {
    if (const auto value = value_of(option, word, next)) call.definitions[name] = *value;
  }
}

/// `CXX=clang++` in a shell, or `CXX: clang++` in a workflow.
Definitions environment_set_by(const Strings& words, std::size_t place) {
  const auto& word = words[place];
  const auto end = word.find_first_of(":=");
  if (end == std::string::npos) return {};
  const auto name = store::cache_variable_from(word.substr(0, end));
  if (name.empty()) return {};
  if (word[end] == '=') return {{name, word.substr(end + 1)}};
  if (place > 0 || end + 1 < word.size()) return {};
  return {{name, join({words.begin() + 1, words.end()}, " ")}};
}

/// scikit-build and Conan configure with the definitions of a table, as one call.
std::optional<CmakeCall> call_of_table(const fs::path& file, const std::string& text) {
  static const Regex keyed(
      R"((?:^|\.)(?:define\.|(?:cache_)?variables\[["'])(\w+)["'\]]*\s*=\s*["']?([^"'\s]*))");
  static const Regex plain(R"(^(\w+)\s*=\s*["']?([^"'\s{]+))");
  if (file.filename() != "pyproject.toml" && file.filename() != "conanfile.py") return {};
  CmakeCall call{.file = file, .is_whole = true};
  bool is_in_table = false;
  for (const auto& each : split(text, '\n')) {
    const auto line = trim(each).substr(0, 200);
    if (line.starts_with('[')) is_in_table = line.ends_with("scikit-build.cmake.define]");
    if (const auto match = (is_in_table ? plain : keyed).search(line); !match.empty())
      call.definitions[match[1]] = match[2];
  }
  return mentions(text, "scikit-build") || mentions(text, "CMakeToolchain") ? std::optional(call)
                                                                            : std::nullopt;
}

/// The jobs of a workflow, or else the whole text.
Strings jobs_in(const std::string& text) {
  static const Regex name(R"(^(  )?[\w.-]+:\s*$)");
  Strings jobs(1);
  for (const auto& line : split(replace_all(text, "\\\n", " "), '\n')) {
    if (name.is_in(line.substr(0, 200)) && !mentions(line, "script:")) jobs.emplace_back();
    jobs.back() += line + "\n";
  }
  return jobs;
}

void read_calls(const fs::path& file, const std::string& job, const store::CmakePresets& presets,
                std::vector<CmakeCall>& calls) {
  const auto about = lower(file.string() + " " + job);
  // A workflow's own variables reach all its jobs.
  const CmakeCall blank{.file = file,
                        .is_for_benchmarks = mentions(about, "bench") || mentions(about, "perf") ||
                                             job.starts_with("env:") ||
                                             job.starts_with("variables:")};
  auto call = blank;
  const auto close = [&] {
    if (call.is_whole || !call.definitions.empty()) calls.push_back(call);
    call = blank;
  };
  for (const auto& line : split(job, '\n')) {
    const auto words = words_of(line);
    // A line that starts with an option goes on from the one before, unlike an item of a YAML list.
    if (!words.empty() && (words[0] == "-" || !words[0].starts_with('-'))) close();
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto next = i + 1 < words.size() ? words[i + 1] : "-";
      const bool is_start = starts_configuring(words[i], next);
      if (is_start || words[i] == "&&" || words[i] == "|") close();
      call.is_whole = call.is_whole || is_start;
      read_option(words[i], next, presets, call);
      if (i > 0 && words[i - 1] == "-D") continue;
      if (auto set = environment_set_by(words, i); !set.empty())
        calls.emplace_back(blank).definitions = std::move(set);
    }
  }
  close();
}

}  // namespace

std::vector<CmakeCall> cmake_calls_in(const fs::path& tree, const store::CmakePresets& presets) {
  if (find_program("git").empty()) return {};
  const auto files_with = [&](const Strings& what) {
    Strings arguments{"grep", "--no-index", "--exclude-standard", "--no-color", "-lzI"};
    append(arguments, what);
    return split(process::git(tree, arguments).output, '\0');
  };
  auto names =
      files_with({"-iwe", "cmake", "--", ":!*.md", ":!*.rst", ":!*.txt", ":!*.cmake", ":!*.json"});
  // A workflow may leave the call to a script, and give that its settings.
  for (const auto& name :
       files_with({"-Ee", "-D|CC|CXX|CUDA|FLAGS|scikit-build|CMakeToolchain", "--", "*.yml",
                   "*.yaml", "*.sh", "*pyproject.toml", "*conanfile.py"}))
    add_unique(names, name);
  std::vector<CmakeCall> calls;
  for (const auto& name : names) {
    if (name.empty() || !BuildRules::folder_of(tree / name).empty()) continue;
    const auto text = read_if_present(tree / name);
    if (auto call = call_of_table(name, text)) calls.push_back(std::move(*call));
    for (const auto& job : jobs_in(text)) read_calls(name, job, presets, calls);
  }
  return calls;
}

}  // namespace gpubench::pairing
