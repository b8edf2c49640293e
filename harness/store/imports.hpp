#pragma once

#include "core/results.hpp"
#include "store/archive.hpp"

// Private to this folder: other tools' results.

namespace gpubench::store {

/// The text with each bare NaN or Infinity, which Google Benchmark writes, made null.
std::string without_non_finite(std::string_view text);
/// The results in a file of NVBench or Google Benchmark; none if it is neither.
std::optional<Results> import_results(Json& json, const std::string& origin);

}  // namespace gpubench::store
