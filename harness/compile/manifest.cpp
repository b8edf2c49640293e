#include "compile/manifest.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "compile/compilers.hpp"
#include "compile/digest.hpp"
#include "compile/hidden_inputs.hpp"
#include "compile/option_words.hpp"
#include "compile/platform_files.hpp"
#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"

// The first line is the digest of the outputs, and the last is "end". Between them, "STAMP DIGEST
// PATH" stands for each file that was read, and for each place where the tools may have looked,
// whose path ends in a slash. Within a folder, only the entries count that have the name of
// something that was read or looked for: no other can come to be found in place of another.

namespace gpubench::compile {
namespace {

using Names = std::set<std::string>;

constexpr const char* names_file = "names";

/// The files after the colon of a make rule.
Strings prerequisites(std::string_view rule) {
  Strings files{""};
  const auto colon = rule.find(": ");
  for (auto at = colon == std::string_view::npos ? rule.size() : colon + 2; at < rule.size();
       ++at) {
    const char next = at + 1 < rule.size() ? rule[at + 1] : '\n';
    if ((rule[at] == '\\' && (next == ' ' || next == '#')) || (rule[at] == '$' && next == '$')) {
      files.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || (rule[at] == '\\' && next == '\n')) {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

/// What the linker read, however it was named. It lists each as a line "FILE:", with no escapes.
Strings linker_inputs(const Unit& unit, const fs::path& work) {
  Strings files;
  for (const auto& line : split(read_if_present(work / link_dependencies_name), '\n')) {
    if (!line.ends_with(':')) continue;
    const auto file = (unit.folder / fs::path(line.substr(0, line.size() - 1))).string();
    if (!file.starts_with(work.string())) add_unique(files, file);
  }
  return files;
}

std::string digest_of_outputs(const fs::path& entry) {
  Strings parts;
  for (const char* name :
       {product_name, "cubin", "log", "compiler", "linked", steps_name, names_file})
    parts.push_back(read_if_present(entry / name));
  return digest_all(parts);
}

Strings entries_named(const fs::path& folder, const Names& names) {
  Strings found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (names.contains(entry.path().filename())) found.push_back(entry.path().filename());
  }
  std::ranges::sort(found);
  return found;
}

/// What a compiler would find at a path.
std::string digest_of_place(const fs::path& place, const Names& names) {
  std::error_code ignored;
  if (!fs::exists(place, ignored)) return "none";
  auto parts = entries_named(place, names);
  parts.push_back(resolved(place));
  if (fs::is_regular_file(place, ignored)) {
    // A macro may name data of any size, or one of the kernel's files, which have none.
    const auto size = fs::file_size(place, ignored);
    if (size > 0)
      parts.push_back(size < (1 << 24) ? digest(read_if_present(place)) : stamp_of(place));
  }
  return digest_all(parts);
}

/// The folders that the compiler's own steps search.
Strings searched_by(const std::string& steps) {
  Strings folders;
  const auto words = shell_words(steps);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const auto folder = value_of(
            words, i, {"-I", "-L", "-isystem", "-iquote", "-idirafter", "-internal-isystem"}))
      folders.push_back(*folder);
    else if (const auto root = value_of(words, i, {"--sysroot", "-isysroot"}))
      append(folders, {*root + "/usr/local/include", *root + "/usr/local/lib"});
  }
  return folders;
}

class ManifestWriter {
 public:
  ManifestWriter(const Unit& unit, const fs::path& work) : unit_(unit), work_(work) {
    ::stat((work / unit.input_name).c_str(), &began_);
  }

  void write() {
    add_listed_files();
    add_named_paths();
    add_device_libraries();
    for (const auto& folder : folders_) {
      fs::path above = folder;
      for (std::size_t up = 0; up <= most_steps_up_; ++up, above /= "..") add_place(above);
    }
    for (const auto& folder : folders_named_outright_) add_place(folder);
    write_file(work_ / names_file, join({names_.begin(), names_.end()}, "\n"));
    write_file(work_ / "manifest",
               digest_of_outputs(work_) + "\n" + lines_ + (known_ ? "end" : "unknown"));
  }

 private:
  void add_listed_files() {
    const auto headers = prerequisites(read_if_present(work_ / dependencies_name));
    const auto libraries = linker_inputs(unit_, work_);
    // A wrapper that adds -MMD leaves the system's folders out, and the user's -isystem with them.
    const bool is_whole = contains(headers, (work_ / unit_.input_name).string()) &&
                          std::ranges::any_of(headers, [](const std::string& header) {
                            return header.ends_with("/stddef.h") ||
                                   header.ends_with("/stdc-predef.h") ||
                                   header.ends_with("/features.h");
                          });
    if (contains(unit_.command, "-MD") && !is_whole) known_ = false;
    if (unit_.is_host_code && libraries.empty()) known_ = false;
    for (const auto& name : headers) {
      // nvcc also lists the names in #line directives, which are no files.
      const auto file = unit_.folder / fs::path(name);
      if (file.parent_path() != work_ && (mentions(name, "/") || fs::exists(file)))
        add_file(file, true);
    }
    for (const auto& library : libraries) add_file(library, false);
  }

  /// What is saved, moved or pointed elsewhere during the build may not be what was compiled.
  bool is_settled(const fs::path& path) {
    const auto [entry, added] = settled_.try_emplace(path, true);
    if (!added || !path.has_relative_path()) return entry->second;
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) return entry->second = false;
    // A new entry changes both of a folder's times, and a move only one.
    const bool changed =
        instant(status.st_ctim) > instant(began_.st_ctim) &&
        (!S_ISDIR(status.st_mode) || instant(status.st_ctim) != instant(status.st_mtim));
    return entry->second = !changed && is_settled(path.parent_path()) &&
                           (!S_ISLNK(status.st_mode) || is_settled(resolved(path)));
  }

  void add_names(const fs::path& path) {
    for (const auto& part : path) names_.insert(part);
    // A precompiled header stands in for its header, and either kind of library for the other.
    names_.insert(path.filename().string() + ".gch");
    if (path.extension() == ".a" || path.extension() == ".so")
      names_.insert({path.stem().string() + ".a", path.stem().string() + ".so"});
  }

  void add_file(const fs::path& file, bool is_source) {
    if (!files_.insert(file).second) return;
    const auto bytes = add_input(file);
    add_names(file);
    folders_.insert(file.parent_path());
    if (is_source) note_hidden_inputs(bytes, !is_of_the_platform(file));
    if (bytes.starts_with("!<thin>")) add_members(file);
  }

  std::string add_input(const fs::path& file) {
    const auto stamp = stamp_of(file);
    auto bytes = read_if_present(file);
    lines_ += fmt::format("{} {} {}\n", stamp, digest(bytes), file.string());
    if (!is_settled(file)) known_ = false;
    return bytes;
  }

  /// A thin archive, as Meson makes, only names its objects.
  void add_members(const fs::path& archive) {
    const auto listed = find_program("ar").empty()
                            ? process::Completed{.timed_out = true}
                            : process::run({{"ar", "t", archive}}, 600 * second);
    if (!listed.ok()) known_ = false;
    for (const auto& member : listed.ok() ? split(trim(listed.output), '\n') : Strings{})
      add_file(member, false);
  }

  void note_hidden_inputs(std::string_view source, bool is_users) {
    for (const fs::path name : names_in_directives(source)) {
      add_names(name);
      if (!is_users) continue;
      if (name.is_absolute()) folders_named_outright_.insert(name.parent_path());
      most_steps_up_ = std::max<std::size_t>(most_steps_up_, std::ranges::count(name, ".."));
    }
    if (includes_in_assembly(source)) known_ = false;
  }

  /// Any word of the command may name a file that decides the output, or a folder that is searched.
  void add_named_paths() {
    note_hidden_inputs(unit_.input, true);
    if (unit_.command.empty()) return;
    Strings words(unit_.command.begin() + 1, unit_.command.end());
    std::erase_if(words, [](const auto& word) { return mentions(word, work_folder); });
    for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
      append(words, shell_words(env(variable)));
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (const auto macro = value_of(words, i, {"-D"}))
        note_hidden_inputs("#define " + *macro, true);
      else if (const auto forced = value_of(words, i, {"-include", "--pre-include"}))
        note_hidden_inputs("#include <" + *forced + ">", true);
    }
    for (const char* variable : search_path_variables)
      append(words, split(unit_.variable(variable), ':'));
    append(words, {"/usr/local/include", "/usr/local/lib"});
    append(words, searched_by(read_if_present(work_ / steps_name)));
    std::error_code ignored;
    auto paths = possible_paths(words);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const auto path = unit_.folder / fs::path(paths[i]);
      if (!fs::is_regular_file(path, ignored)) {
        folders_.insert(path);
        continue;
      }
      // The list of dependencies is that of one source.
      if (!files_.contains(path) &&
          contains(Strings{".c", ".cc", ".cpp", ".cxx", ".cu", ".s", ".S"}, path.extension()))
        known_ = false;
      add_file(path, false);
      for (const auto& more : paths_within(path)) add_unique(paths, more);
    }
  }

  /// A file may be a linker script, or a response file that is passed on to another tool.
  Strings paths_within(const fs::path& file) const {
    std::error_code ignored;
    auto text = fs::file_size(file, ignored) > (1 << 20) ? "" : read_if_present(file);
    if (text.find('\0') != std::string::npos) return {};
    std::ranges::replace_if(text, [](char c) { return c == '(' || c == ')'; }, ' ');
    auto paths = possible_paths(shell_words(text));
    std::erase_if(paths,
                  [&](const fs::path& path) { return !fs::exists(unit_.folder / path, ignored); });
    return paths;
  }

  /// The device linker lists nothing.
  void add_device_libraries() {
    for (const auto& word : unit_.is_host_code ? Strings{} : unit_.command) {
      if (!word.starts_with("-l")) continue;
      const auto name = "lib" + word.substr(2) + ".a";
      names_.insert(name);
      std::error_code ignored;
      for (const auto& folder : Names(folders_)) {
        if (fs::exists(fs::path(folder) / name, ignored)) add_file(fs::path(folder) / name, false);
      }
    }
  }

  void add_place(const fs::path& place) {
    if (mentions(place.string(), "\n") || !places_.insert(place).second) return;
    std::error_code ignored;
    const auto stamp = stamp_of(place);
    lines_ += fmt::format("{} {} {}/\n", stamp, digest_of_place(place, names_), place.string());
    if (place.extension() == ".gch") {
      // The compiler lists neither a precompiled header nor what it was made from.
      if (fs::is_regular_file(place, ignored)) {
        add_input(place);
      } else {
        known_ = false;
      }
    }
    if (fs::is_regular_file(place, ignored) && !is_settled(place)) known_ = false;
    if (!fs::is_directory(place, ignored) || !entered_.insert(resolved(place)).second) return;
    for (const auto& name : entries_named(place, names_)) {
      if (!files_.contains(place / name)) add_place(place / name);
    }
  }

  const Unit& unit_;
  const fs::path& work_;
  struct stat began_{};
  std::map<fs::path, bool> settled_;
  Names files_;
  Names folders_;
  Names folders_named_outright_;
  std::size_t most_steps_up_ = 0;  ///< In the name of a header.
  Names names_;
  Names places_;
  Names entered_;  ///< By their real paths.
  std::string lines_;
  bool known_ = true;
};

struct Line {
  std::string stamp;
  std::string digest;
  std::string path;
};

std::vector<Line> lines_of(const Strings& manifest) {
  std::vector<Line> lines;
  for (std::size_t i = 1; i + 1 < manifest.size(); ++i) {
    auto words = split(manifest[i], ' ');
    words.resize(std::max<std::size_t>(words.size(), 3));
    lines.push_back({words[0], words[1], join({words.begin() + 2, words.end()}, " ")});
  }
  return lines;
}

}  // namespace

std::string digest_of_libraries(const Unit& unit, const fs::path& work) {
  Strings digests;
  for (const auto& file : linker_inputs(unit, work)) {
    if (!file.starts_with("/usr/lib/") && !file.starts_with("/lib/") &&
        !file.starts_with("/lib64/"))
      digests.push_back(digest(read_if_present(file)));
  }
  return digest_all(digests);
}

void write_manifest(const Unit& unit, const fs::path& work) { ManifestWriter(unit, work).write(); }

bool is_current(const fs::path& entry) {
  const auto manifest = split(read_if_present(entry / "manifest"), '\n');
  if (manifest.size() < 2 || manifest.back() != "end") return false;
  const auto listed = split(read_if_present(entry / names_file), '\n');
  const Names names(listed.begin(), listed.end());
  const auto unchanged = [&](const Line& line) {
    const bool is_place = line.path.ends_with('/');
    const auto path = line.path.substr(0, line.path.size() - (is_place ? 1 : 0));
    if (stamp_of(path) == line.stamp) return true;
    if (is_place) return digest_of_place(path, names) == line.digest;
    return fs::exists(path) && digest(read_if_present(path)) == line.digest;
  };
  return std::ranges::all_of(lines_of(manifest), unchanged) &&
         digest_of_outputs(entry) == manifest.front();
}

Strings digests_of_inputs(const fs::path& entry) {
  const auto manifest = split(read_if_present(entry / "manifest"), '\n');
  Strings digests;
  for (auto& line : manifest.back() == "end" ? lines_of(manifest) : std::vector<Line>{}) {
    if (!line.path.ends_with('/')) digests.push_back(std::move(line.digest));
  }
  return digests;
}

Strings inputs_of(const fs::path& entry) {
  Strings files;
  for (auto& line : lines_of(split(read_if_present(entry / "manifest"), '\n'))) {
    if (!line.path.ends_with('/')) files.push_back(std::move(line.path));
  }
  return files;
}

}  // namespace gpubench::compile
