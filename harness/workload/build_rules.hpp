#pragma once

#include <map>
#include <optional>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench {

/// The rules for Make or Ninja that CMake has written into a build folder, and what those tools
/// have noted there. Another generator's folder has none.
class BuildRules {
 public:
  explicit BuildRules(fs::path folder);

  /// The build folder that a file lies in; empty if there is none.
  static fs::path folder_of(const fs::path& file);

  /// The folders of today's targets, each named for its target.
  const Strings& target_folders() const { return target_folders_; }
  std::vector<fs::path> outputs() const;
  bool makes(const fs::path& file) const { return inputs_.contains(file); }
  /// Whether any command may leave a copy alone because the new file is the same.
  bool copies_if_different() const { return copies_if_different_; }
  /// What a file is made from directly, with an object's headers.
  std::vector<fs::path> inputs_of(const fs::path& file);
  /// Whether Ninja's log says that one of its rules wrote the file as it is now.
  bool has_logged(const fs::path& file) const;

 private:
  void read_rules(const fs::path& file);
  void read_ninja_headers();
  fs::path located(const std::string& name) const { return (folder_ / name).lexically_normal(); }

  fs::path folder_;
  Strings target_folders_;
  std::map<std::string, std::string> inputs_;  ///< By output, with a tab for a space in a name.
  bool copies_if_different_ = false;
  Strings ninja_names_;
  /// By object, places in `ninja_names_`. It is read when first needed.
  std::optional<std::map<std::string, std::vector<std::uint32_t>>> ninja_headers_;
};

}  // namespace gpubench
