#include "workload/leftovers.hpp"

#include <algorithm>
#include <chrono>

#include "util/cpp_text.hpp"
#include "util/text.hpp"

namespace gpubench {
namespace {

constexpr const char* list_of_targets = "CMakeFiles/TargetDirectories.txt";

/// The CMake build folder that a file lies in; empty if there is none.
fs::path build_folder_of(const fs::path& file) {
  for (auto at = file.parent_path(); at.has_relative_path(); at = at.parent_path()) {
    if (std::error_code ignored; fs::exists(at / list_of_targets, ignored)) return at;
  }
  return {};
}

/// The target that makes a file of this name by default; empty for a source.
std::string target_of(const std::string& name) {
  if (!name.starts_with("lib")) return kind_of_source(name) == SourceKind::other ? name : "";
  const auto end = name.ends_with(".a") ? name.size() - 2 : name.rfind(".so");
  return end == std::string::npos ? name : name.substr(3, end - 3);
}

/// What the rules of Make or Ninja in a file say that they make.
Strings outputs_in(const fs::path& rules) {
  const bool is_ninja = rules.extension() == ".ninja";
  Strings outputs;
  for (const auto& line : split(read_if_present(rules), '\n')) {
    if (!mentions(line, ":") || mentions(line, ": phony") ||
        (is_ninja ? !line.starts_with("build ") : line.starts_with('\t')))
      continue;
    const auto names = replace_all(line.substr(0, line.find(':')), is_ninja ? "$ " : "\\ ", "\t");
    for (const auto& name : split(names, ' ')) outputs.push_back(replace_all(name, "\t", " "));
  }
  return outputs;
}

/// The target in whose folder an object lies; empty for any other file.
std::string owner_of(const fs::path& file) {
  const auto folder = std::ranges::find(file, ".dir", &fs::path::extension);
  return file.extension() == ".o" && folder != file.end() ? folder->stem() : "";
}

}  // namespace

Leftovers::Build Leftovers::read_build(const fs::path& folder) {
  Build build;
  std::error_code ignored;
  std::vector rules{folder / "build.ninja"};
  for (const auto& entry : fs::directory_iterator(folder / "CMakeFiles", ignored)) {
    if (entry.path().extension() == ".ninja") rules.push_back(entry);
  }
  const auto targets = split(trim(read_if_present(folder / list_of_targets)), '\n');
  for (const auto& target : targets) rules.push_back(fs::path(target) / "build.make");
  for (const auto& file : rules) {
    for (const auto& output : outputs_in(file))
      build.outputs.insert((folder / output).lexically_normal());
  }
  // Another generator's rules cannot be read.
  if (build.outputs.empty()) return build;
  // Each target leaves a folder of its name, even once it is gone.
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                           ignored);
       at != fs::end(at); at.increment(ignored)) {
    if (at->path().extension() == ".dir")
      build.compiled[at->path().stem()] = fs::file_time_type::max();
    if (at->path().extension() == ".dir" || fs::exists(at->path() / list_of_targets, ignored))
      at.disable_recursion_pending();
  }
  for (const auto& target : targets)
    build.compiled[fs::path(target).stem()] = fs::file_time_type::min();
  for (const auto& output : build.outputs) {
    if (const auto own = build.compiled.find(owner_of(output)); own != build.compiled.end())
      own->second = std::max(own->second, fs::last_write_time(output, ignored));
  }
  return build;
}

bool Leftovers::include(const fs::path& file) {
  const auto target = target_of(file.filename());
  std::error_code ignored;
  if (target.empty() || !fs::is_regular_file(file, ignored)) return false;
  const auto real = resolved(file);
  const auto folder = build_folder_of(real);
  if (folder.empty()) return false;
  if (!builds_.contains(folder)) builds_[folder] = read_build(folder);
  const auto& [outputs, compiled] = builds_[folder];
  if (outputs.contains(real) || !compiled.contains(target)) return false;
  const auto start = read_if_present(real).substr(0, 4);
  if (start != "\177ELF" && start != "!<ar" && start != "!<th") return false;
  // A copy that is kept up to date has no rule either. Installing drops the fraction of its second.
  auto written = fs::last_write_time(real);
  if (written == std::chrono::floor<std::chrono::seconds>(written))
    written += std::chrono::seconds(1);
  return written < compiled.at(target);
}

}  // namespace gpubench
