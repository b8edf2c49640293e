#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "util/relocation.hpp"
#include "util/text.hpp"

namespace gpubench::pairing {

/// Whether a file is a source, a library or a program, and not data or a log.
bool holds_code(const fs::path& file);

/// Whether a path has a folder that package managers, build systems or custom give to other
/// people's code.
bool has_third_party_part(const fs::path& path);

/// Whether a path is in a folder of the operating system or of the CUDA toolkit.
bool is_of_the_system(const fs::path& file);

bool is_python_project(const fs::path& folder);
bool is_python_environment(const fs::path& folder);
/// The part of a path after site-packages; empty if it has none.
fs::path place_in_packages(const fs::path& file);
/// The site-packages folder of a file that lies in one.
fs::path packages_of(const fs::path& file);
/// The files that pip or uv has put in a site-packages folder from a tree.
Strings installed_from(const fs::path& tree, const fs::path& packages);
/// The files that an installed package's RECORD lists, relative to site-packages.
Strings files_of_package(const fs::path& dist_info);

/// Tells which files were made from today's sources. The other side of a pair must use none of
/// them, and may share all others.
class Origins {
 public:
  explicit Origins(Relocation relocation);

  /// Why a file is taken for today's, as the end of a sentence; empty if it may be shared.
  const std::string& why_todays(const fs::path& file);

  /// Whether one of `possible_products` is today's by its content, and not just by where it lies. A
  /// compiler that was unpacked in the tree is not, for example.
  bool has_todays_content(const fs::path& file);

  /// The build folder, configured from today's tree, that holds a path; empty if none does.
  fs::path build_folder_of(const fs::path& path);

  /// A file of the build system, or one that CMake reads, that differs between the trees; empty if
  /// none does.
  const fs::path& changed_build_file();

  /// Today's own files that have this name.
  std::vector<fs::path> sources_named(const std::string& name);

  /// Today's files that the other tree lacks or has with another content.
  Strings changed_sources();

  /// Those, what lies behind a repointed link, and the data and device code that the other side's
  /// build wrote differently.
  const Strings& changed_files();
  /// For when the other side has built more.
  void forget_differences() {
    changed_files_.reset();
    unbuilt_files_.reset();
  }

  /// Where today's tree would have the files that only the other side has, but for C++ sources.
  Strings removed_files() const;

  /// Today's untracked shared libraries and modules of which the other side has no namesake.
  const Strings& unbuilt_files();

  /// Whether git ignores such a file, and the other side's code names it.
  bool would_load(const fs::path& file);

  /// The CMake build folders of the other tree that were configured during this run.
  const std::vector<fs::path>& fresh_build_folders();

  /// The programs and libraries of today's that the environment leads to, as `PATH` does.
  const Strings& binaries_in_environment();

  /// The libraries in today's tree, and its files that have the name of a `changed` source, as
  /// installed headers do; and such files where it may have been installed, also near the paths
  /// that a `build` command has `named`. Any of them may be today's.
  Strings possible_products(const Strings& changed, const std::set<fs::path>& named);

  /// Whether a file in site-packages is a copy of a changed one, or has the place within its
  /// package that one of today's has.
  bool is_installed_copy(const fs::path& file);

  /// The installed copies of changed modules that a site-packages folder has.
  Strings copies_in(const fs::path& packages);

  /// Whether this run has put the other tree's version of a changed module outside that tree.
  bool is_copy_of_old_version(const fs::path& file);

  /// The changed wheel or source archive of today's tree from which a file in site-packages was
  /// installed; empty if there is none.
  fs::path changed_package_of(const fs::path& file);

  /// Whether a module lies in an archive, such as a wheel, in the place of a changed one.
  bool is_archived_copy(const fs::path& file);

  /// Whether a file is an extension module in site-packages that an install of today's tree put
  /// there, and code that may be compiled into it differs between the trees.
  bool is_installed_extension(const fs::path& file);

  /// Why a file of the other tree is taken for a leftover of today's build, as the end of a
  /// sentence; empty if it is not.
  std::string why_left_over(const fs::path& file);

  /// Whether a file in site-packages is of a package whose name today's tree does not have.
  bool is_others_package(const fs::path& file);

  /// Whether a path is one of today's tree, and not of the other side's within it.
  bool is_in_todays_tree(const fs::path& path) const;

 private:
  std::string examine(const fs::path& file);
  std::string why_by_content(const fs::path& file);
  bool is_compiled_from_today(const fs::path& file, std::string_view bytes);
  /// The first of today's files that has such a name and differs between the trees.
  fs::path first_changed(const std::function<bool(const std::string&)>& has_name);
  /// Whether a build file differs, or a file that one gives to a command.
  bool may_generate_otherwise();
  /// A template that differs between the trees, and from which a file of this name could be made;
  /// empty if there is none.
  fs::path changed_template_of(const fs::path& file);
  /// Whether some text has all of a changed source in it, as an amalgamated header does.
  bool quotes_a_changed_source(std::string_view text);
  bool is_third_party(const fs::path& file, const fs::path& home) const;
  /// The names of the functions that today's sources define.
  const std::set<std::string>& functions();
  bool differs(const fs::path& todays_file) const;
  /// Today's files, by name.
  const std::multimap<std::string, fs::path>& sources();

  Relocation relocation_;
  fs::file_time_type start_ = fs::file_time_type::clock::now() - std::chrono::seconds(1);
  std::optional<fs::path> changed_build_file_;
  std::optional<bool> generates_otherwise_;
  std::optional<Strings> changed_files_;
  std::optional<Strings> unbuilt_files_;
  std::optional<Strings> binaries_;
  std::optional<std::vector<fs::path>> fresh_build_folders_;
  std::optional<Strings> changed_texts_;
  std::optional<std::set<std::string>> functions_;
  std::optional<std::set<std::string>>
      names_;  ///< Of today's folders and files, without extensions.
  fs::path tree_;
  std::map<fs::path, std::string> reasons_;
  std::map<fs::path, bool> build_folders_;
  std::map<fs::path, Strings> installed_;  ///< From today's tree, by folder of packages.
  std::map<fs::path, std::map<fs::path, fs::path>> from_changed_packages_;  ///< Likewise.
  std::optional<std::multimap<std::string, fs::path>> sources_;
};

}  // namespace gpubench::pairing
