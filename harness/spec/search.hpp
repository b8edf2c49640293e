#pragma once

#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::spec {

/// The specs that some files and folders stand for.
struct FoundSpecs {
  std::vector<fs::path> files;    ///< Absolute, each once.
  std::vector<fs::path> folders;  ///< Those that were searched, with links resolved.
  Strings notes;                  ///< Of what was left out, and looks like a spec.
};

/// A folder with no spec is an `InputError`.
FoundSpecs find_specs(const std::vector<fs::path>& paths);

/// Whether a TOML file seems to be a spec, and not another tool's.
bool looks_like_a_spec(const fs::path& file);

/// Whether a file would lie in a submodule that is not checked out.
bool is_in_absent_submodule(const fs::path& file);

/// The specs in and below a folder, if it has any.
std::vector<fs::path> specs_below(const fs::path& folder);

}  // namespace gpubench::spec
