#include "pairing/build_inputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "compile/option_words.hpp"
#include "process/command.hpp"
#include "util/quantities.hpp"

namespace gpubench::pairing {

std::set<std::string> paths_used_by(const fs::path& build) {
  std::set<std::string> paths;
  const auto add = [&](const std::string& path) {
    if (path.starts_with('/')) paths.insert(path);
  };
  for (const auto& entry : fs::recursive_directory_iterator(build)) {
    const auto& file = entry.path();
    if (file.extension() == ".d" || file.extension() == ".ninja" || file.filename() == "link.txt")
      std::ranges::for_each(compile::shell_words(read_if_present(file)), add);
  }
  if (fs::exists(build / ".ninja_deps")) {
    const auto listed =
        process::run({{"cmake", "--build", build, "--", "-t", "deps"}}, 600 * second);
    for (const auto& line : split(listed.output, '\n')) add(trim(line));
  }
  return paths;
}

bool has_backdated_inputs(const fs::path& build, const fs::path& mark, const fs::path& known) {
  struct stat built{};
  if (::stat(mark.c_str(), &built) != 0) return false;
  return std::ranges::any_of(paths_used_by(build), [&](const std::string& path) {
    struct stat file{};
    return !is_below(path, known) && ::stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) &&
           instant(file.st_ctim) > instant(built.st_mtim) &&
           instant(file.st_mtim) != instant(file.st_ctim);
  });
}

}  // namespace gpubench::pairing
