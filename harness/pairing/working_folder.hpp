#pragma once

#include <map>

#include "util/files.hpp"

namespace gpubench::pairing {

/// A stand-in for our working directory, made of links. A relative path leads from it where it
/// would from ours, or else to a file that only the other side has. Without those files, the other
/// side's code could take a slow fallback, and so hide a regression.
class WorkingFolder {
 public:
  /// `put_back` has the other side's files, by the places where ours would be.
  explicit WorkingFolder(const std::map<fs::path, fs::path>& put_back);

  const fs::path& path() const { return path_; }
  /// The name that a file has without the stand-in.
  fs::path plain(const fs::path& file) const;

 private:
  TemporaryFolder root_;
  fs::path path_;
};

}  // namespace gpubench::pairing
