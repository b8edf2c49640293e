#pragma once

#include <memory>

#include "process/checkout.hpp"
#include "spec/load.hpp"

namespace gpubench::pairing {

/// The other side of a paired run: the same specs as another revision or folder has them.
class OldTree {
 public:
  /// `against` is a folder or a git revision. `options` are for its side, and name no paths. Throws
  /// `InputError`. Today's own folder is refused, unless `--set` makes the sides differ.
  OldTree(const std::string& against, const spec::Options& options, const spec::Specs& new_side,
          const DeviceInfo& device, bool sides_differ = false);

  /// All its cases, whatever the filters; none if it lacks the specs.
  spec::Specs& specs() { return specs_; }
  const std::string& commit() const { return commit_; }
  /// For the header.
  const std::string& description() const { return description_; }

 private:
  /// Where the other side has a spec or a folder of today's; it checks a revision out once for each
  /// repository.
  Relocation relocation_of(const fs::path& path, const std::string& against, bool is_folder);

  std::map<fs::path, fs::path> trees_;
  std::vector<std::unique_ptr<process::Checkout>> checkouts_;
  spec::Specs specs_;
  std::string commit_;
  std::string description_;
};

}  // namespace gpubench::pairing
