#pragma once

#include <map>
#include <optional>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::cli {

/// Some files as they are now, so that they can be put back after they have been overwritten.
class EarlierFiles {
 public:
  explicit EarlierFiles(const Strings& files);

  /// Gives each its content and its date again, and removes any that was not there.
  void restore() const;

 private:
  struct State {
    std::string bytes;
    fs::file_time_type date;
  };
  std::map<fs::path, std::optional<State>> states_;
};

}  // namespace gpubench::cli
