#include "store/baseline_store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "store/archive.hpp"
#include "store/results_file.hpp"

namespace gpubench::store {
namespace {

void merge_unknown(const std::string& stored, std::string& replacement) {
  if (stored.empty()) return;
  auto merged = Json::parse(stored);
  if (!replacement.empty()) merged.update(Json::parse(replacement));
  replacement = merged.dump();
}

template <class T>
void merge_unknown(const std::optional<T>& stored, std::optional<T>& replacement) {
  if (stored && replacement) merge_unknown(stored->unknown, replacement->unknown);
}

}  // namespace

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

void keep_unknown_fields(const CaseResult& stored, CaseResult& replacement) {
  merge_unknown(stored.unknown, replacement.unknown);
  merge_unknown(stored.timing, replacement.timing);
  merge_unknown(stored.code, replacement.code);
  merge_unknown(stored.telemetry, replacement.telemetry);
  merge_unknown(stored.work, replacement.work);
  merge_unknown(stored.gates, replacement.gates);
  merge_unknown(stored.environment, replacement.environment);
  if (stored.timing && replacement.timing) {
    merge_unknown(stored.timing->samples, replacement.timing->samples);
  }
}

void keep_unknown_fields(const DeviceInfo& stored, DeviceInfo& replacement) {
  merge_unknown(stored.unknown, replacement.unknown);
}

}  // namespace gpubench::store
