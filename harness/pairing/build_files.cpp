// The part of `Origins` that tells whether the build system would make other flags and headers.

#include <algorithm>
#include <array>

#include "pairing/cmake_files.hpp"
#include "pairing/origins.hpp"

namespace gpubench::pairing {
namespace {

constexpr std::array build_files{"CMakeLists.txt",
                                 "*.cmake",
                                 "CMakePresets.json",
                                 "meson.build",
                                 "meson_options.txt",
                                 "meson.options",
                                 "*akefile",
                                 "*.mk",
                                 "BUILD",
                                 "*.bazel",
                                 "*.bzl",
                                 ".bazelrc",
                                 "setup.py",
                                 "configure",
                                 "configure.ac"};

CmakeFiles cmake_files_among(const std::multimap<std::string, fs::path>& sources) {
  CmakeFiles files;
  for (const auto& [name, file] : sources) {
    if (name == "CMakeLists.txt" || name.ends_with(".cmake")) files[file] = read_if_present(file);
  }
  return files;
}

}  // namespace

fs::path Origins::first_changed(const std::function<bool(const std::string&)>& has_name) {
  for (const auto& [name, file] : sources()) {
    if (has_name(name) && fs::is_regular_file(file) && differs(file)) return file;
  }
  return {};
}

const fs::path& Origins::changed_build_file() {
  if (changed_build_file_) return *changed_build_file_;
  const auto read = names_read_by(cmake_files_among(sources()));
  return changed_build_file_.emplace(first_changed([&](const std::string& name) {
    const auto matches = [&](const char* pattern) { return glob_match(pattern, name); };
    return read.contains(name) || std::ranges::any_of(build_files, matches);
  }));
}

bool Origins::may_generate_otherwise() {
  if (!generates_otherwise_) {
    const auto run = names_in_commands_of(cmake_files_among(sources()));
    generates_otherwise_ =
        !changed_build_file().empty() ||
        !first_changed([&](const std::string& name) { return run.contains(name); }).empty();
  }
  return *generates_otherwise_;
}

}  // namespace gpubench::pairing
