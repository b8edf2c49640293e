#pragma once

#include <map>
#include <optional>

#include "util/relocation.hpp"

namespace gpubench::pairing {

/// Whether a file is a source, a library or a program, and not data or a log.
bool holds_code(const fs::path& file);

/// Tells which files were made from today's sources. The other side of a pair must use none of
/// them, and may share all others.
class Origins {
 public:
  explicit Origins(Relocation relocation);

  /// Why a file is taken for today's, as the end of a sentence; empty if it may be shared.
  const std::string& why_todays(const fs::path& file);

  /// The build folder, configured from today's tree, that holds a path; empty if none does.
  fs::path build_folder_of(const fs::path& path);

  /// Whether a path is one of today's tree, and not of the other side's within it.
  bool is_in_todays_tree(const fs::path& path) const;

 private:
  std::string examine(const fs::path& file);
  bool is_compiled_from_today(std::string_view bytes);
  /// Whether anything differs between the trees from which a header could be generated.
  bool generators_differ();
  bool differs(const fs::path& todays_file) const;
  /// Today's files, by name.
  const std::multimap<std::string, fs::path>& sources();

  Relocation relocation_;
  fs::path tree_;
  std::map<fs::path, std::string> reasons_;
  std::map<fs::path, bool> build_folders_;
  std::optional<std::multimap<std::string, fs::path>> sources_;
};

}  // namespace gpubench::pairing
