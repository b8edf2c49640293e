#pragma once

#include <functional>
#include <optional>

#include "model/results.hpp"
#include "pairing/tracked_sources.hpp"
#include "process/git.hpp"
#include "util/relocation.hpp"

namespace gpubench::pairing {

/// The compiler flags in a case's `build` command.
struct BuildFlags {
  fs::path spec;  ///< Relative to the tree.
  std::string own;
  bool unlike_other_side = false;
};

/// Tells which of the files that a case uses were made from the tracked sources of a tree, and
/// whether each is behind them.
class ProductAges {
 public:
  /// The relocation leads to the other side of a pair, if there is one.
  ProductAges(const fs::path& tree, Relocation relocation);

  /// None for a file that is not made from the tree.
  const std::vector<Product>& products_in(const fs::path& file);
  /// Make does not build again for a new flag on its command line. None for others' files.
  std::vector<Product> built_with(const BuildFlags& flags, const fs::path& file);
  /// Of the headers and modules that a case uses, those that stand in for the tree's own: they are
  /// installed, or in another checkout.
  std::vector<Product> copies_among(const Strings& files);
  /// The submodule that holds a file, if it has not been updated.
  std::vector<Product> submodules_behind(const fs::path& file);
  /// The untracked programs and shared libraries in the tree, none of which is opened.
  const Strings& built_programs();
  const TrackedSources& sources() const { return sources_; }

 private:
  using Files = TrackedSources::Files;
  using Reader = std::function<std::string(const fs::path&)>;

  std::vector<Product> examine_binary(const fs::path& binary);
  std::vector<Product> examine_module(const fs::path& module);
  /// The package or module of the tree that an imported one is, or is a copy of; else empty.
  fs::path original_of_module(const fs::path& copy);
  /// An install need not take every file, so one that it lacks counts only if it came later.
  Product examine_file_list(const fs::path& module, const fs::path& original, const Files& files);
  /// The other checkout of this repository that holds a file; empty if there is none.
  fs::path other_checkout_of(const fs::path& file);
  /// Empty unless a binary was built in such a checkout, and a source differs there.
  std::string why_of_other_checkout(const fs::path& binary, const Files& sources);
  /// A file that holds a removed source differs from any baseline that does not know of it.
  static Product holding_removed(const fs::path& file, const fs::path& source);
  /// Make does not link again when a source is taken off its list.
  Product examine_list(const fs::path& binary, const Files& units, const Files& makefiles);
  /// Of the sources that a binary names, one that the tree no longer has; else empty.
  fs::path removed_unit_of(const fs::path& binary);
  /// The same for the modules of an installed package.
  fs::path removed_module_of(const fs::path& copy, const fs::path& original);
  const std::vector<fs::path>& lately_removed();
  /// `read` gives what matters of a source.
  Product describe(std::string name, const Files& sources, const Reader& read) const;
  /// Empty if a binary has all that its sources hold.
  std::string why_behind(const fs::path& binary, const Files& sources);
  /// Another edit may have had the binary linked again, from objects that have the old flags.
  std::string why_objects_are_behind(const Files& units, const Files& makefiles);
  /// A source whose content came after the binary was written; empty if there is none.
  fs::path first_newer(const fs::path& binary, const Files& sources);
  const process::History& history();

  fs::path tree_;
  Relocation relocation_;
  TrackedSources sources_;
  std::map<fs::path, std::vector<Product>> products_;
  std::optional<Strings> programs_;
  std::multimap<std::string, fs::path> objects_;  ///< By stem; they are found with the programs.
  std::set<std::string> unit_names_;         ///< With the generated ones; they are found likewise.
  std::map<fs::path, bool> shares_history_;  ///< By other work tree.
  std::map<fs::path, Strings> installed_;    ///< From this tree, by folder of packages.
  std::optional<process::History> history_;
  std::optional<std::vector<fs::path>> removed_;
};

inline bool has_submodules(const fs::path& tree) { return fs::exists(tree / ".gitmodules"); }

/// The package's folder or the module that a Python file stands for; empty within a package.
fs::path top_module_of(const fs::path& file);

/// Whether a file is of a kind that a build or an install makes, and is not the system's.
bool may_be_product(const fs::path& file);

}  // namespace gpubench::pairing
