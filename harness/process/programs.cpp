#include "process/programs.hpp"

#include <fmt/core.h>

#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"
#include "util/secrets.hpp"

namespace gpubench::process {

fs::path worker_program() {
  const auto prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  auto path = prefix / "lib/gpubench/gpubench-worker";
  if (fs::exists(path)) return path;
  throw Error(
      fmt::format("{} is missing; the folders bin and lib must stay side by side", path.string()));
}

Strings worker_command(const std::string& executable) {
  if (executable.empty()) return {worker_program()};
  return {executable, worker_program().replace_filename("libgpubench-python.so")};
}

std::set<fs::path> libraries_of(const fs::path& file,
                                const std::map<std::string, std::string>& environment) {
  std::set<fs::path> paths;
  if (find_program("ldd").empty() || !fs::is_regular_file(file)) return paths;
  for (const auto& line : split(run({{"ldd", file}, {}, environment}, 600 * second).output, '\n')) {
    if (const auto arrow = line.find("=> /"); arrow != std::string::npos)
      paths.insert(line.substr(arrow + 3, line.rfind(" (") - arrow - 3));
  }
  return paths;
}

std::string last_words(const Child& child) {
  constexpr std::size_t most = 1000;
  const auto output = without_secrets(child.output());
  // Python's dump of a crash has the innermost frame first.
  const auto start =
      std::min(output.size() - std::min(output.size(), most), output.rfind("Fatal Python error: "));
  const auto tail = trim(output.substr(start, most));
  return tail.empty() ? "" : "; its last output:\n" + printable(tail);
}

}  // namespace gpubench::process
