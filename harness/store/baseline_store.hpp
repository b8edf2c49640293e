#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "util/files.hpp"

namespace gpubench::store {

/// The file of a suite's baseline for a device; refuses a key that would leave the folder.
fs::path baseline_path(const fs::path& folder, const std::string& device_key,
                       const std::string& suite);
/// The baseline in a file, or none if there is no such file. A damaged file is an `InputError`.
std::optional<Results> read_baseline(const fs::path& path);
/// The baseline files of a suite, one for each device; those of all suites if `suite` is empty.
std::vector<fs::path> find_baselines(const fs::path& folder, const std::string& suite);
/// Lets `edit` change a baseline while other editors wait, and stores it if `edit` returns true.
/// A baseline left with no cases is removed.
void edit_baseline(const fs::path& path, const std::function<bool(Results&)>& edit);

}  // namespace gpubench::store
