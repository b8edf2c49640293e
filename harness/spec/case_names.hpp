#pragma once

#include <map>
#include <set>

#include "model/case_id.hpp"

namespace gpubench::spec {

/// The ids of all cases of some specs, selected or not, and what their benches used to be called.
struct CaseNames {
  /// A bench that has a `was`.
  struct Rename {
    std::string now;
    std::size_t suite = 0;  ///< Its place among the specs.
    bool is_free = false;   ///< No bench has the former name now.
  };

  std::set<std::string> ids;
  Strings open;  ///< The cases that may have more parts than are known.
  std::multimap<std::string, Rename> renames;  ///< By the former name.

  /// Whether a case has this id, or may turn out to.
  bool has(const std::string& id) const;
  /// The cases that used to have this id.
  Strings successors_of(const std::string& id) const;
  /// Tells a selection of the renames, so that it knows stored cases by their present names.
  void inform(Selection& selection) const;
};

}  // namespace gpubench::spec
