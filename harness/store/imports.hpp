#pragma once

#include "model/results.hpp"
#include "store/archive.hpp"

// Private to this folder: other tools' results.

namespace gpubench::store {

/// The text with each bare NaN or Infinity, which Google Benchmark writes, made null.
std::string without_non_finite(std::string_view text);
/// A number, which NVBench writes as a string.
std::optional<double> number_in(const Json& value);
/// A value as text; empty if it is null.
std::string word_in(const Json& value);

/// Throws if what each case gets a copy of, such as a program's name, is too large for so many.
void check_shared_size(const Json& shared, std::size_t cases);

/// Each throws if the file is not as that tool writes it.
Results import_nvbench(Json& json);
Results import_gbench(Json& json);

/// The results in a file of NVBench or Google Benchmark; none if it is neither.
std::optional<Results> import_results(Json& json, const std::string& origin);

}  // namespace gpubench::store
