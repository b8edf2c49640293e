#pragma once

#include <map>
#include <set>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {

/// The files that git tracks in a tree, and which of them a product was made from. It asks no build
/// system, and leaves out a source where it is in doubt.
class TrackedSources {
 public:
  using Files = std::set<fs::path>;

  explicit TrackedSources(fs::path tree);

  bool has(const fs::path& file) const;
  /// The C++ and CUDA files that were compiled into a library, a program or device code.
  Files units_of(const fs::path& binary);
  /// Some files, and all that they include outside any `#if`.
  Files with_includes(Files files);
  /// The makefiles and `setup.py` in and above the folders of some sources, and what they include.
  Files makefiles_of(const Files& units) const;
  /// The package's folder or the lone module that an imported one is, or is a copy of; empty if
  /// there is none. `place` is its name with any namespace.
  fs::path original_of(const fs::path& place) const;
  /// The one package, of any name, that has most of an installed one's modules; else empty.
  fs::path package_like(const fs::path& copy) const;
  /// The header that has the place of a file in some `include` folder; else empty.
  fs::path header_installed_as(const fs::path& copy) const;
  /// What an install copies of it unchanged.
  Files files_in(const fs::path& original) const;
  std::vector<fs::path> named(const std::string& name) const;
  /// Those whose names match a glob, but for other people's.
  Files own_files(const std::string& glob) const;
  /// The names of the sources that a binary says it was compiled from.
  const std::set<std::string>& compiled_names(const fs::path& binary);

 private:
  Files units_by_name(const fs::path& binary, bool is_at_home);
  Files units_by_function(const fs::path& binary);
  const std::set<std::string>& functions_of(const fs::path& unit);
  const Files& includes_of(const fs::path& file);

  fs::path tree_;
  std::multimap<std::string, fs::path> by_name_;
  std::map<fs::path, std::set<std::string>> functions_;
  std::map<fs::path, std::set<std::string>> compiled_;
  std::map<fs::path, Files> includes_;
};

/// Whether a source has most of the names in a copy. Two projects may have a header in the same
/// place, such as util/log.h.
bool is_version_of(const fs::path& copy, const fs::path& source);

}  // namespace gpubench::pairing
