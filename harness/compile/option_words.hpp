#pragma once

#include <optional>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// The words of a compiler's command line.

namespace gpubench::compile {

/// Splits a command line as a POSIX shell would, with no expansion.
Strings shell_words(std::string_view line);

/// The words with each `@FILE` and `--options-file FILE` replaced by what the file holds.
Strings with_response_files(const Strings& words, const fs::path& folder);

/// If `words[i]` is one of the options, its value, however it is attached; `i` moves past a
/// separate one.
std::optional<std::string> value_of(const Strings& words, std::size_t& i, const Strings& options);

/// Whether `words[i]` says where or how dependencies are listed; `i` moves past its value.
bool skip_dependency_option(const Strings& words, std::size_t& i);

/// Each word, and each value within a word, that could be a path.
Strings possible_paths(const Strings& words);

}  // namespace gpubench::compile
