#include "store/baseline_store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "store/results_file.hpp"
#include "util/error.hpp"

namespace gpubench::store {

fs::path baseline_path(const fs::path& folder, const std::string& device_key,
                       const std::string& suite) {
  if (device_key.empty() || device_key.starts_with('.') ||
      encode_id_part(device_key) != device_key) {
    throw InputError(
        fmt::format("the device key '{}' cannot name a folder of baselines", device_key));
  }
  return folder / device_key / (suite + ".json");
}

std::optional<Results> read_baseline(const fs::path& path) {
  std::error_code ignored;
  if (fs::symlink_status(path, ignored).type() == fs::file_type::not_found) return std::nullopt;
  return read_results(path);
}

std::vector<fs::path> find_baselines(const fs::path& folder, const std::string& suite) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& device : fs::directory_iterator(folder, ignored)) {
    for (const auto& file : fs::directory_iterator(device, ignored)) {
      const auto& path = file.path();
      if (path.extension() == ".json" && (suite.empty() || path.stem() == suite))
        files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

void edit_baseline(const fs::path& path, const std::function<bool(Results&)>& edit) {
  ensure_writable(path);
  // Locking the folder leaves no lock file behind, and survives the file being replaced. Where the
  // file system has no locks, the write is still atomic.
  const Descriptor folder(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  int refused = 0;
  do {
    refused = ::flock(folder.get(), LOCK_EX);
  } while (refused != 0 && errno == EINTR);
  if (refused == 0) remove_unfinished_writes(path.parent_path());
  auto baseline = read_baseline(path).value_or(Results{});
  if (!edit(baseline)) return;
  std::ranges::sort(baseline.cases, {}, &CaseResult::id);
  if (baseline.cases.empty() && baseline.unknown.empty()) {
    fs::remove(path);
  } else {
    write_atomically(path, to_json(baseline));
  }
}

}  // namespace gpubench::store
