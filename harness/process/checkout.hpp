#pragma once

#include <optional>

#include "util/files.hpp"

namespace gpubench::process {

/// A commit and its submodules in a work tree of their own, which goes with this object. It borrows
/// the repository's objects, and writes nothing to it but those that a partial clone lacks.
class Checkout {
 public:
  /// `home` is the folder to use, unless another process has it. Throws `InputError`.
  Checkout(const fs::path& repository, const std::string& commit, const fs::path& home);
  Checkout(const Checkout&) = delete;
  Checkout& operator=(const Checkout&) = delete;

  const fs::path& path() const { return folder_.path; }

 private:
  struct Folder {
    fs::path path;
    ~Folder();
  };

  Descriptor lock_;
  Folder folder_;
};

/// The commit that a revision names; empty if the repository lacks it.
std::string find_commit(const fs::path& repository, const std::string& revision);

/// The commit that a revision names; an `InputError`, with the remedy, if the repository lacks it.
std::string resolve_commit(const fs::path& repository, const std::string& revision);

}  // namespace gpubench::process
