#pragma once

#include <memory>
#include <set>

#include "pairing/other_build.hpp"
#include "process/checkout.hpp"
#include "spec/load.hpp"

namespace gpubench::pairing {

/// What `--against` and `--against-set` say.
struct OtherSide {
  std::string tree;  ///< A folder or a git revision; today's own tree if it is empty.
  Strings sets;

  explicit operator bool() const { return !tree.empty() || !sets.empty(); }
};

/// The other side of a paired run: the same specs as another revision or folder has them.
class OldTree {
 public:
  /// `against` is as `OtherSide::tree`. `options` are for its side, and name no paths. Throws
  /// `InputError`. Today's own folder is refused, unless `--set` makes the sides differ.
  OldTree(const std::string& against, const spec::Options& options, const spec::Specs& new_side,
          const DeviceInfo& device, const Announce& announce, bool sides_differ = false);

  /// All its cases, whatever the filters; none if it lacks the specs.
  spec::Specs& specs() { return specs_; }
  /// The cases that are `undiscovered`, and of whose parts some of these cases may be the
  /// counterparts.
  std::vector<Case*> to_discover(const std::vector<Case*>& counterparts, bool old_side = true);
  /// Reads the specs again with further parts, which ends the life of their cases.
  void add_parts(Discovered parts);
  const std::string& commit() const { return commit_; }
  /// For the header.
  const std::string& description() const { return description_; }

 private:
  /// Where the other side has a spec or a folder of today's; it checks a revision out once for each
  /// repository.
  Relocation relocation_of(const fs::path& path, const std::string& against, bool is_folder);

  /// Gives its specs a build folder of their own, if today's use one.
  void make_build(const spec::Specs& new_side, bool is_folder, const Announce& announce);
  void load();

  spec::Options options_;
  DeviceInfo device_;
  std::map<fs::path, Relocation> relocations_;  ///< By spec; one that is today's own has none.
  std::set<fs::path> whole_;
  std::map<std::string, std::string> former_ids_;  ///< By the id of each of today's cases.
  std::set<fs::path> repositories_;                ///< Of the specs, and of the current folder.
  std::map<fs::path, fs::path> trees_;
  std::vector<std::unique_ptr<process::Checkout>> checkouts_;
  std::optional<OtherBuild> build_;  ///< It leaves its checkout before that is removed.
  spec::Specs specs_;
  std::string commit_;
  std::string description_;
};

}  // namespace gpubench::pairing
