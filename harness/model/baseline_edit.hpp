#pragma once

#include <optional>
#include <string>

#include "util/enums.hpp"

namespace gpubench {

/// What a command did to one case of a baseline.
struct BaselineEdit {
  enum class Action { added, replaced, kept, refused, skipped, dropped };

  std::string path;
  std::string id;
  Action action = Action::kept;
  std::optional<double> old_ns;
  std::optional<double> new_ns;
  std::string why;
};
constexpr auto enum_names(BaselineEdit::Action) {
  return std::array{"added", "replaced", "kept", "refused", "skipped", "dropped"};
}

}  // namespace gpubench
