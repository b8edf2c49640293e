#include "workload/leftovers.hpp"

#include <algorithm>

namespace gpubench {
namespace {

/// The CMake build folder that a file lies in; empty if there is none.
fs::path build_folder_of(const fs::path& file) {
  for (auto folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (std::error_code ignored; fs::exists(folder / "CMakeFiles/TargetDirectories.txt", ignored))
      return folder;
  }
  return {};
}

Strings target_folders_in(const fs::path& build) {
  return split(trim(read_if_present(build / "CMakeFiles/TargetDirectories.txt")), '\n');
}

/// Whether Make or Ninja would make a file.
bool has_a_rule(const fs::path& file, const fs::path& build) {
  std::vector rules{build / "build.ninja"};
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(build / "CMakeFiles", ignored)) {
    if (entry.path().extension() == ".ninja") rules.push_back(entry);
  }
  for (const auto& folder : target_folders_in(build))
    rules.push_back(fs::path(folder) / "build.make");
  const auto name = file.lexically_relative(build).string();
  return std::ranges::any_of(rules, [&](const fs::path& each) {
    const auto text = replace_all(replace_all(read_if_present(each), "$ ", " "), "\\ ", " ");
    return mentions(text, "\n" + name + ":") || mentions(text, "\nbuild " + name + ":") ||
           mentions(text, "\nbuild " + name + " ");
  });
}

/// Each target leaves a folder of its name, which tells its product from a file that was copied in.
Strings former_targets_in(const fs::path& build) {
  Strings names;
  std::error_code ignored;
  for (fs::recursive_directory_iterator at(build, fs::directory_options::skip_permission_denied,
                                           ignored);
       at != fs::end(at); at.increment(ignored)) {
    if (at->path().extension() != ".dir") continue;
    at.disable_recursion_pending();
    names.push_back(at->path().stem());
  }
  for (const auto& folder : target_folders_in(build)) std::erase(names, fs::path(folder).stem());
  return names;
}

}  // namespace

bool Leftovers::include(const fs::path& file) {
  const auto real = resolved(file);
  const auto build = build_folder_of(real);
  if (std::error_code ignored; build.empty() || !fs::is_regular_file(real, ignored)) return false;
  if (!former_targets_.contains(build)) former_targets_[build] = former_targets_in(build);
  const auto name = real.filename().string();
  const auto is_its_target = [&](const std::string& target) {
    return name == target || name == "lib" + target + ".a" ||
           name.starts_with("lib" + target + ".so");
  };
  return std::ranges::any_of(former_targets_[build], is_its_target) && !has_a_rule(real, build);
}

}  // namespace gpubench
