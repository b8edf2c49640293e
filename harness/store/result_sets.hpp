#pragma once

#include <functional>

#include "model/results.hpp"
#include "util/files.hpp"

namespace gpubench::store {

/// What becomes of a file with the same contents as an earlier one, which is no further evidence.
enum class Copies { kept, dropped };

/// Reads each file once, however often it is named: files, and the `.json` files in and below
/// folders in the natural order of their names. A file may be ours, a list of ours, NVBench's or
/// Google Benchmark's. Entries for missing cases stay.
void for_each_run(const Strings& paths, Copies copies,
                  const std::function<void(const std::string& file, Results run)>& take);
/// All of them at once.
std::vector<std::pair<std::string, Results>> read_runs(const Strings& paths, Copies copies);

}  // namespace gpubench::store
